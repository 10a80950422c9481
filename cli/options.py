"""A method and its options, as the command line spells them."""

from cli.terminal import Failure


def parse_method(text: str) -> dict[str, str]:
    name, _, options = text.partition(":")
    return {**dict(map(parse_option, filter(None, options.split(",")))), "method": name}


def parse_option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Failure(f"Write an option as KEY=VALUE, not {text!r}.")
    return name.strip(), value.strip()
