"""Files as people save them give the right values, or a message that names the cause."""

import io
import json
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from npud.client.library import program_path

EXAMPLE = Path(__file__).parents[2] / "examples" / "vector_add"
X, SUM = numpy.load(EXAMPLE / "x.npy"), numpy.load(EXAMPLE / "sum.npy")
KERNEL = (EXAMPLE / "kernel.ttir").read_text()
JOB = (EXAMPLE / "job.yaml").read_text()
AS_DATA = {
    "kernel": "kernel.ttir",
    "grid": [4],
    "options": {"multibuffer": False},
    "args": ["x.npy", "y.npy", {"zeros": [1000], "expect": "sum.npy", "atol": 1e-5}, 1000],
}
ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16be"),
}
JOBS = {
    "json": json.dumps(AS_DATA, separators=(",", ":")),
    "json with tabs": json.dumps(AS_DATA, indent="\t"),
    "spellings": JOB.replace("n: 1000", "n: 1_000").replace("[4]", "['4']  # 四个")
    + "soc: ASCEND910b4\noptions: {multibuffer: yes, unit_flag: False}\n",
    "anchors": JOB.replace("x_ptr: {", "x_ptr: &x {").replace("y_ptr: {", "y_ptr: {<<: *x, "),
    "anchors set aside": "x-close: &close {atol: 1e-5}\n.size: &n 1000\n"
    + JOB.replace("expect:", "<<: *close, expect:").replace("n: 1000", "n: *n"),
}
KERNELS = {
    "comments": "// 向量加法\n" + KERNEL.replace("\n", " // note\n"),
    "comments and bare returns": ("// note\n" + KERNEL).replace("\n", "\r"),
    "markdown": f"Here it is:\n\n```mlir\n{KERNEL}```\n\nIt hangs. 为什么\n",
    "no-break spaces": KERNEL.replace("  ", "\u00a0 "),
    "no module": re.sub(r"^module.*\n|^}.*\n", "", KERNEL, flags=re.MULTILINE),
    "no locations": re.sub(r"^#loc.*\n", "", KERNEL, flags=re.MULTILINE),
    "locations cut off": KERNEL[: KERNEL.rindex("\n}") + 2],
    "cut inside a location": KERNEL[: KERNEL.rindex('loc("') + 7],
}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "我的 算子"))


@pytest.fixture
def right(npuctl):
    def run(*words, **environment):
        report = json.loads(npuctl("run", "--json", *words, **environment).stdout)
        assert report["message"] == "vector_add ran, and gave the expected values"

    return run


@pytest.fixture
def refusal(npuctl):
    def run(*words):
        done = npuctl("run", "job.yaml", *words)
        assert done.returncode == 2, done.stderr
        return done.stderr

    return run


def save_safetensors(path, **entries):
    table, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (kind, array) in entries.items():
        offsets = [len(data), len(data) + array.nbytes]
        table[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    header = json.dumps(table, separators=(",", ":"), ensure_ascii=False).encode()
    Path(path).write_bytes(struct.pack("<Q", len(header)) + header + data)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("name", "text"), [("job.yaml", JOB), ("kernel.ttir", KERNEL)], ids="jk")
def test_encodings(right, name, text, encoding):
    Path(name).write_bytes(ENCODINGS[encoding](text))
    right("job.yaml")


@pytest.mark.parametrize("name", ["job.yaml", "kernel.ttir"])
def test_utf16_without_a_mark_is_refused(npuctl, name):
    Path(name).write_bytes(Path(name).read_text().encode("utf-16le"))
    said = npuctl("run", "job.yaml").stderr
    assert re.search(f"{name}.* text in UTF-8, or UTF-16 with a byte order mark", said)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_of_the_settings(encoding):
    Path("npud.yaml").write_bytes(
        ENCODINGS[encoding]("workers: '2'  # 两个\ncache_dir: ~/kernels\n")
    )
    command = [program_path("npud"), "--check-config", "npud.yaml"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert said == "npud: error: npud.yaml:2: cache_dir: write the whole path, without '~'\n"


@pytest.mark.parametrize(
    ("more", "words", "message"),
    [
        ("options:\n  multibufer: no", [], "job.yaml:10: unknown option 'multibufer'"),
        ("options:\n  multibuffer: maybe", [], "job.yaml:10: option multibuffer takes"),
        ("options:\n  multibuffer: no", ["-Omultibuffer=maybe"], "bad_input: option multibuffer"),
        ("soc: H100", [], "job.yaml:9: unknown SoC"),
        ("soc: H100", ["--soc=H100"], "bad_input: unknown SoC"),
    ],
)
def test_what_the_daemon_refuses_is_named_with_its_line(refusal, more, words, message):
    Path("job.yaml").write_text(JOB + more)
    assert message in refusal(*words)


def test_a_path_may_start_at_home(right, tmp_path):
    shutil.move("x.npy", tmp_path)
    right("job.yaml", "x_ptr={file: ~/x.npy}", HOME=str(tmp_path))


@pytest.mark.parametrize("form", JOBS)
def test_jobs(right, form):
    Path("job.yaml").write_text(JOBS[form], encoding="utf-8")
    right("job.yaml")


def test_a_comment_in_json_is_named(refusal):
    Path("job.yaml").write_text("// mine\n" + json.dumps(AS_DATA, indent=2))
    assert "job.yaml:1: comments start with '#'" in refusal()


@pytest.mark.parametrize("form", KERNELS)
def test_kernels(right, form):
    assert KERNELS[form] != KERNEL
    Path("kernel.ttir").write_text(KERNELS[form], encoding="utf-8")
    right("job.yaml")


def test_paths_and_a_foreign_locale(right, tmp_path):
    """Turkish has a decimal comma and another capital for i, and its encoding has no Chinese."""
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr"], check=True)
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "tr"}
    tensor = (
        "out_ptr={zeros: 1000, expect: sum.npy, atol: 0.5e-5, dtype: FLOAT32, save: 结果 1.npy}"
    )
    right(Path("job.yaml").resolve(), tensor, **locale)
    assert numpy.array_equal(numpy.load("结果 1.npy"), SUM)

    Path("y.npy").unlink()
    sweep = [sys.executable, "-m", "npud.sweep", Path.cwd()]
    shown = subprocess.run(sweep, env=os.environ | locale, capture_output=True).stdout
    assert shown.endswith(b"1 in all: 1 bad_input\n")


def test_safetensors_entries(right):
    others = {f"layer.{i}.weight": ("F16", numpy.zeros(1, "f2")) for i in range(3000)}
    save_safetensors("all.safetensors", **others, **{"输入:0": ("F32", X)}, out_ptr=("F32", SUM))
    save_safetensors("one.safetensors", anything=("F32", X))
    right("job.yaml", "x_ptr=all.safetensors:输入:0")
    right("job.yaml", "x_ptr=one.safetensors", "out_ptr={zeros: 1000, expect: all.safetensors}")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("", "has no entry 'x_ptr'; write FILE.safetensors:NAME for one of its 2: weight, half"),
        (":wieght", "did you mean 'weight'?"),
        (":half", "at 'half' holds bfloat16, but the kernel takes f32"),
    ],
)
def test_a_wrong_entry_is_named(refusal, entry, message):
    save_safetensors("t.safetensors", weight=("F32", X), half=("BF16", X.view("u2")))
    assert message in refusal(f"x_ptr=t.safetensors{entry}")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-4], "ends after 3996 of its 4000 bytes"),
        (lambda data: data[:20], "does not start with a safetensors header"),
        (lambda data: data.replace(b"[0,4000]", b"[0,4004]"), "shape and its offsets disagree"),
        (lambda data: data.replace(b"[1000]", b"[-100]"), "damaged header: x: a size in its shape"),
        (lambda data: data.replace(b"[0,4000]", b"[4000,0]"), "offsets are negative or out of"),
        (lambda data: data.replace(b'"dtype"', b'"dtypo"'), "damaged header: x: .*dtype"),
        (lambda data: data.replace(b'"shape"', b'"dtype"'), "damaged header: duplicate"),
    ],
)
def test_damaged_safetensors(refusal, damage, message):
    path = Path("t.safetensors")
    save_safetensors(path, x=("F32", X))
    path.write_bytes(damage(path.read_bytes()))
    assert re.search(message, refusal("x_ptr=t.safetensors"))


def test_safetensors_with_many_entries_and_a_long_name(right):
    others = {f"layer.{index}": ("F32", X[:0]) for index in range(20000)}
    save_safetensors("t.safetensors", **others, **{"w" * 2000: ("F32", X)})
    right("job.yaml", "x_ptr=t.safetensors:" + "w" * 2000)


def test_raw_files(right):
    X.tofile("x.bin")
    SUM.tofile("sum.bin")
    numpy.save("square.npy", X.reshape(10, 100))
    right("job.yaml", "x_ptr=x.bin", "out_ptr={zeros: [10, 100], expect: sum.bin}")
    right("job.yaml", "x_ptr={file: x.bin, expect: square.npy}")
    right("job.yaml", "x_ptr={file: x.bin, shape: [10, 100], dtype: torch.float32}")


def as_npy(array):
    numpy.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("contents", "tensor", "message"),
    [
        (X.astype("f8").tobytes(), "{file: t.bin, shape: 1000}", "1000 elements of f32 take 4000"),
        (X.astype("f2").tobytes(), "{zeros: 1000, expect: t.bin}", "is it of another type?"),
        (X.tobytes(), "{file: t.bin, dtype: int32}", "holds int32, but the kernel takes f32"),
        (X.tobytes(), "{file: t.bin, dtype: real}", "expected a type such as float16"),
        (X.tobytes(), "{file: x.npy, shape: 1000}", "this is for .bin files"),
        (b"12345", "t.bin", "has 5 bytes, which is no whole number of f32"),
        (as_npy(X), "t.bin", "is a .npy file"),
        (b"PK\3\4....", "t.bin", "is an archive"),
        (struct.pack("<Q", 8) + b'{"a":{}}', "t.bin", "is a .safetensors file"),
        (b"version https://git-lfs.github.com/spec/v1\n\n", "t.bin", "is a Git LFS pointer"),
    ],
    ids=range(10),
)
def test_a_doubtful_raw_file_is_refused(refusal, contents, tensor, message):
    Path("t.bin").write_bytes(contents)
    assert message in refusal(f"x_ptr={tensor}")


def test_an_npy_file_that_was_copied_as_text_is_refused(refusal):
    Path("x.npy").write_bytes(as_npy(X).replace(b"\n", b"\r\n"))
    assert "x.npy goes on after its 4000 bytes" in refusal()


def test_saves_in_the_format_of_the_suffix(right):
    for name in ("got.bin", "got.safetensors"):
        right("job.yaml", f"out_ptr={{zeros: 1000, expect: sum.npy, save: {name}}}")
    assert Path("got.bin").read_bytes() == SUM.tobytes()
    data = Path("got.safetensors").read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    entry = {"dtype": "F32", "shape": [1000], "data_offsets": [0, 4000]}
    assert (json.loads(data[8:start]), data[start:]) == ({"out_ptr": entry}, SUM.tobytes())


def test_a_save_keeps_the_link_and_the_mode_that_it_finds(right):
    Path("private.npy").touch(0o600)
    Path("link.npy").symlink_to("private.npy")
    right("job.yaml", "out_ptr={zeros: 1000, expect: sum.npy, save: link.npy}")
    assert numpy.array_equal(numpy.load("private.npy"), SUM)
    assert Path("private.npy").stat().st_mode & 0o777 == 0o600
    assert not list(Path().glob(".*"))


def test_curly_quotes_are_named(npuctl):
    Path("kernel.ttir").write_text(re.sub(r'"(.*?)"', "\u201c\\1\u201d", KERNEL), encoding="utf-8")
    assert "kernel.ttir:1:" in (complaint := npuctl("run", "job.yaml").stderr)
    assert "curly" in complaint


@pytest.mark.parametrize("name", ["kernel.ttir", "x.npy"])
@pytest.mark.parametrize("quoted", ["\u201c{}\u201d", "\u2018{}\u2019"])
def test_curly_quotes_round_a_path_are_named(npuctl, name, quoted):
    Path("job.yaml").write_text(JOB.replace(name, quoted.format(name)), encoding="utf-8")
    assert "curly" in npuctl("run", "job.yaml").stderr


def test_colour_codes_are_named(npuctl):
    Path("kernel.ttir").write_text(KERNEL.replace("tt.func", "\x1b[1mtt.func\x1b[0m"))
    assert "colour code" in npuctl("run", "job.yaml").stderr


@pytest.mark.parametrize("name", ["fp32", "tl.float32", "torch.float32", "f32"])
def test_spellings_of_a_dtype(right, name):
    right("job.yaml", f"x_ptr={{file: x.npy, dtype: {name}}}")


@pytest.mark.parametrize("name", ["out.pt", "out.npz", "out.CSV", "out.raw", "out.ckpt"])
def test_save_in_another_format_is_refused(refusal, name):
    assert ".npy, .safetensors or .bin" in refusal(f"out_ptr={{zeros: 1000, save: {name}}}")
    assert not Path(name).exists()


def test_kernel_past_the_limit_on_ops_is_refused_by_it(npuctl):
    stores = "tt.store %p, %x : !tt.ptr<i32>\n" * 70000
    text = f"tt.func public @long(%p: !tt.ptr<i32>, %x: i32) {{\n{stores}tt.return\n}}"
    Path("long.ttir").write_text(text)
    done = npuctl("run", "long.ttir", "--grid=1", "{zeros: 1}", "1")
    assert done.returncode == 3 and "the limit is 65536" in done.stderr
