"""Exercises that check an answer and say what to look at next."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from posegp.viz.output import publish
from posegp.viz.style import GREEN, GREY, RED

Verdict = Literal["untouched", "wrong", "right"]
_HEADINGS = {
    "untouched": ("Your turn.", GREY),
    "wrong": ("Not yet.", RED),
    "right": ("Yes.", GREEN),
}


class _Untouched(Exception):
    """The answer is still `...`."""


def _attempted(answer: Any) -> Any:
    """The answer itself. A function is wrapped, since only its result shows if it is a blank."""
    parts = answer if isinstance(answer, tuple | list) else [answer]
    if any(part is ... for part in parts):
        raise _Untouched
    if callable(answer):
        return lambda *args, **kwargs: _attempted(answer(*args, **kwargs))
    return answer


@dataclass
class Exercise:
    """Call it with an answer to see feedback. `verdict` is that of the latest call."""

    check: Callable[[Any], str]
    wrong: Sequence[Any]
    verdict: Verdict = "untouched"

    def judge(self, answer: Any) -> tuple[Verdict, str]:
        """The verdict on an answer, and the feedback."""
        try:
            return "right", self.check(_attempted(answer))
        except _Untouched:
            return "untouched", "Replace the ... with your answer, and run the cell again."
        except AssertionError as objection:
            return "wrong", str(objection)

    def __call__(self, answer: Any) -> None:
        self.verdict, feedback = self.judge(answer)
        heading, color = _HEADINGS[self.verdict]
        style = f"border-left:4px solid {color};padding:0.3em 0.8em"
        box = f'<div style="{style}"><b>{heading}</b> {html.escape(feedback)}</div>'
        publish({"text/html": box, "text/plain": f"{heading} {feedback}"})


def exercise(*, wrong: Sequence[Any]) -> Callable[[Callable[[Any], str]], Exercise]:
    """Turn a function of the answer into an exercise's check.

    The function objects with `assert condition, "feedback"`, and returns what a right answer
    shows. `wrong` lists likely mistakes; the tests make sure that it objects to each.
    """
    return lambda check: Exercise(check, wrong)


def quiz(right: str, **feedback: str) -> Exercise:
    """A multiple-choice check, given the right letter and the feedback for every letter."""

    def check(answer: Any) -> str:
        letter = str(answer).strip("() ").lower()
        assert letter in feedback, f"Answer with one of {', '.join(map(repr, feedback))}."
        assert letter == right, feedback[letter]
        return feedback[letter]

    return Exercise(check, [letter for letter in feedback if letter != right])
