"""`blendcheck fix`: writes a patch that runs each call in a transaction, after trying it on a copy."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from blendcheck.model.errors import CannotRun
from blendcheck.model.options import FLAGS, Options
from blendcheck.model.report import Result
from blendcheck.model.text import command_line, count, printable
from blendcheck.run.progress import bar

if TYPE_CHECKING:
    from blendcheck.commands.fixing.trial import Trial

NARROWING = ("tool", "check", "seed", "chain-steps")
MAX_ROWS, MAX_NAMES = 12, 4


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="FILE", required=True, help="write the patch to this new file")
    parser.add_argument("--config", type=Path, metavar="FILE", help="the config (default: the one in this folder)")
    for flag in NARROWING:
        parser.add_argument(f"--{flag}", **FLAGS[flag])


def run(arguments: argparse.Namespace) -> int:
    # Imported here, so that --help is quick.
    from blendcheck.commands.discovery.remembered import find_or_work_out
    from blendcheck.commands.fixing.patch import as_patch
    from blendcheck.commands.fixing.trial import try_patch

    output = arguments.output
    if os.path.lexists(output):
        raise CannotRun(f"{output} exists: --output only writes a new file")
    if not output.parent.is_dir():
        raise CannotRun(f"cannot write {output}: there is no folder {output.parent}")
    config = find_or_work_out(arguments.config)
    given = {name: getattr(arguments, name) for name in (flag.replace("-", "_") for flag in NARROWING)}
    options = Options(**{name: value for name, value in given.items() if value is not None})
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch  # and not the user's folder
        trial = try_patch(config, options, _Progress())
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr)
    print(*map(printable, _summary(trial)), sep="\n")
    if not trial.cleared:
        print("\nThe patch clears nothing here, so it was not written.")
        return int(bool(trial.failing))
    # git applies nothing above its folder.
    folder = config.root if all(path.is_relative_to(config.root) for path in trial.files) else trial.addon.parent
    try:
        output.write_bytes(as_patch(trial.files, folder))
    except OSError as error:
        raise CannotRun(f"cannot write {output}: {error.strerror}") from None
    is_safe = not (trial.new or trial.different)
    advice = "To apply it" if is_safe else "Look into what it breaks first. To apply it"
    command = command_line(["git", "apply", str(output.resolve())])
    print(f"\nWrote {output}. {advice}, run this in {folder}:\n  {command}")
    if not trial.addon.is_dir():
        print(f"The add-on is one file, so ship {list(trial.files)[-1].name} beside it.")
    return int(not is_safe)


def _summary(trial: "Trial") -> Iterator[str]:
    dispatcher = trial.dispatcher
    yield f"The dispatcher is {dispatcher.file}:{dispatcher.span[0]}, where `{dispatcher.command}` names the command."
    direct = count(len(dispatcher.direct), "command")
    yield f"{direct} will be called directly, and {len(dispatcher.own_mode)} in the artist's mode."
    yield ""
    yield f"On a copy, the patch clears {len(trial.cleared)} of {count(len(trial.failing), 'failure')}."
    cleared = Counter(result["check"] for result in trial.cleared)
    for check, number in Counter(result["check"] for result in trial.failing).items():
        yield f"  {check:<14} {cleared[check]} of {number}"
    if trial.left:
        yield from ("", "Left:", *_rows(trial.left))
    yield from ("", "New with the patch:", *_rows(trial.new)) if trial.new else ("", "Nothing new fails.")
    if trial.different:
        yield f"With the patch, these do something else: {', '.join(dict.fromkeys(trial.different))}"
    else:
        yield f"{count(trial.compared, 'successful call')} changed the same data as before."


def _rows(results: list[Result]) -> Iterator[str]:
    tools = defaultdict(list)
    for result in results:
        causes = (found["cause"] for found in result["findings"] if found["severity"] == "fail")
        tools[result["check"], next(causes, result["message"])].append(result["tool"])
    ranked = sorted(tools.items(), key=lambda item: -len(item[1]))
    for (check, cause), names in ranked[:MAX_ROWS]:
        more = f" and {len(names) - MAX_NAMES} more" * (len(names) > MAX_NAMES)
        yield f"  {check:<14} {cause}: {', '.join(names[:MAX_NAMES])}{more}"
    if len(ranked) > MAX_ROWS:
        yield f"  and {count(len(ranked) - MAX_ROWS, 'other cause')}"


class _Progress:
    """On a terminal, a bar for each stage. Elsewhere, a line for each."""

    _started = 0.0

    def __call__(self, stage: str, done: int, total: int, name: str) -> None:
        if sys.stderr.isatty():
            self._started = self._started if done else time.monotonic()
            line = f"{stage} {bar(max(done, 1), total, time.monotonic() - self._started, printable(name))}"
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
        elif not done:
            print(f"{stage}: {total} to do", file=sys.stderr)
