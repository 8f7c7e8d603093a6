"""npud's verdicts against those recorded from the real compiler."""

from pathlib import Path

from npud import client

VERDICTS = {"ub_overflow": "ub", "l1_overflow": "cbuf", "l0c_overflow": "cc"}


def judge(ttir, soc):
    try:
        client.compile(ttir, soc=soc)
    except client.NpuError as error:
        return VERDICTS[error.status], int(error.message.split()[3])
    return "fits", 0


def test_verdicts_agree_on_the_pairs_that_were_not_fitted_to(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "verdicts")
    import pairs

    held_out = [pair for pair in pairs.read() if pair.half == "report"]
    judged = [(pair, *judge(pair.ttir(), pairs.SOC)) for pair in held_out]
    agreeing = [(pair, bits) for pair, verdict, bits in judged if verdict == pair.verdict]
    close = [pair for pair, bits in agreeing if bits and abs(bits / pair.requires - 1) <= 0.1]
    overflows = [pair for pair in held_out if pair.requires]

    assert len(held_out) >= 250
    assert len(agreeing) >= 0.95 * len(held_out)
    assert len(close) >= 0.8 * len(overflows)
