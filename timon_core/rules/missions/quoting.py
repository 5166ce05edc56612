"""Putting the text of a program or an agent into a prompt, so that it stays text."""

from timon_core.rules.values import clip

# Every supported CLI takes a prompt of this size.
LONGEST_OUTPUT = 250_000


def with_output(sentence: str, output: str) -> str:
    """A sentence, then a program's output in a fence that the output cannot close."""
    if not output.strip():
        return sentence
    output = clip(output.replace("\0", "\ufffd").rstrip(), LONGEST_OUTPUT)
    fence = "```"
    while fence in output:
        fence *= 2
    return f"{sentence}\n\n{fence}\n{output}\n{fence}"
