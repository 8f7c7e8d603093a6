"""`al.semantic`, of which scripts that build IR by themselves name one function."""

from npud.frontend.ascend.enums import ascend_address_space


def create_address_space(space: ascend_address_space, builder: object) -> str:
    return f"#hivm.address_space<{space.value}>"
