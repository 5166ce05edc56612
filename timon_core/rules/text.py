"""The text of a file or a stream that a person gives."""

from timon_core.rules.errors import InvalidInput

_CURE = "Save it as UTF-8. In a spreadsheet, that is the type 'CSV UTF-8'."


def decoded(source: str, content: bytes, *, lossy: bool = False) -> str:
    """UTF-8, or UTF-16 after a byte order mark. Lines end in a line feed. Nothing is guessed.

    Args:
        source: What a refusal calls it, such as "The file 'plan.md'" or "Standard input".
        content: Its bytes.
        lossy: Put U+FFFD for what is not text, and refuse nothing.
    """
    import webencodings  # type: ignore[import-untyped]

    try:
        text: str = webencodings.decode(content, "utf-8", "replace" if lossy else "strict")[0]
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        raise InvalidInput(f"{source} is not UTF-8 text, in line {line}.", _CURE) from None
    if "\0" in text and not lossy:
        raise InvalidInput(f"{source} is not UTF-8 text: it holds a NUL character.", _CURE)
    return text.replace("\r\n", "\n").replace("\r", "\n")
