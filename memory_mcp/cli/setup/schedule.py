"""A daily `prune --stale --yes`, under whichever scheduler the machine has."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from memory_mcp.cli.setup.edits import Edit, Plan
from memory_mcp.cli.setup.launch import HOME_VARIABLE, Launch, shell_line
from memory_mcp.errors import RefusalError

_JOB = "memory-mcp-prune"
_ARGUMENTS = ["prune", "--stale", "--yes"]
# Cron makes up for no run that it misses, so the hour is one at which a laptop is likely to be on.
_HOUR, _MINUTE = 12, 30


def plan(launch: Launch, home: Path, scheduler: str | None, wanted: bool) -> Plan:
    if launch.url:
        raise RefusalError("Pruning runs where the notes are. Run `setup schedule` on that server.")
    command = [*launch.program, *_ARGUMENTS]
    if HOME_VARIABLE in launch.environment:
        # A timer that missed this shell's limit would prune sooner than the preview said.
        days = [f"STALE_BRANCH_DAYS={days}"] if (days := os.environ.get("STALE_BRANCH_DAYS")) else []
        command = ["/usr/bin/env", f"{HOME_VARIABLE}={home}", *days, *command]
    if any("\n" in word for word in command):
        raise RefusalError("A scheduler can't take a path with a line break. Choose another MEMORY_MCP_HOME.")
    if not (scheduler := scheduler or _available()):
        raise RefusalError(
            "This machine has none of systemd, launchd and cron. Have its scheduler run this daily, with "
            f"{HOME_VARIABLE} set to {home}: {shell_line([*launch.program, *_ARGUMENTS])}"
        )
    made = SCHEDULERS[scheduler](command if wanted else None, home)
    if wanted:
        made.advice.append("`memory-mcp prune --stale` shows what it would move to the trash today.")
    return made


def run(command: list[str], stdin: bytes = b"") -> None:
    try:
        result = subprocess.run(command, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise RefusalError(f"{command[0]} was not found. Choose another scheduler with --with.") from error
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip()
        raise RefusalError(f"`{shlex.join(command)}` failed: {reason}")


def _available() -> str | None:
    if sys.platform == "darwin":
        return "launchd"
    # Containers and WSL often have the program and no manager for the user.
    asking = ["systemctl", "--user", "show-environment"]
    if shutil.which("systemctl") and not subprocess.run(asking, capture_output=True).returncode:
        return "systemd"
    return "cron" if shutil.which("crontab") else None


def _systemd(command: list[str] | None, _home: Path) -> Plan:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "systemd" / "user"
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    line = " ".join(f'"{word.translate(escapes)}"' for word in command or ())
    sections = {
        "service": f"[Service]\nType=oneshot\nExecStart={line}\n",
        "timer": "[Timer]\nOnCalendar=daily\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n",
    }
    head = "[Unit]\nDescription=Move the notes of stale branches to memory-mcp's trash\n\n"
    edits = [
        _whole(folder / f"{_JOB}.{kind}", head + body if command else "") for kind, body in sections.items()
    ]
    control, timer = ["systemctl", "--user"], f"{_JOB}.timer"
    if command:
        return Plan(edits, after=[[*control, "daemon-reload"], [*control, "enable", "--now", timer]])
    return Plan(edits, before=[[*control, "disable", "--now", timer]], after=[[*control, "daemon-reload"]])


def _launchd(command: list[str] | None, _home: Path) -> Plan:
    path = Path.home() / "Library" / "LaunchAgents" / f"{_JOB}.plist"
    when = {"Hour": _HOUR, "Minute": _MINUTE}
    job = {"Label": _JOB, "ProgramArguments": command, "StartCalendarInterval": when}
    return Plan(
        [_whole(path, plistlib.dumps(job).decode() if command else "")],
        before=[["launchctl", "unload", str(path)]] if path.exists() else [],
        after=[["launchctl", "load", "-w", str(path)]] if command else [],
    )


class _Crontab(Edit):
    """Its `path` only says where backups go."""

    @property
    def name(self) -> str:
        return "your crontab"

    def _read(self) -> bytes:
        if not shutil.which("crontab"):
            raise RefusalError("crontab was not found. Choose another scheduler with --with.")
        result = subprocess.run(["crontab", "-l"], capture_output=True, env=os.environ | {"LC_ALL": "C"})
        # Taking any other failure for an empty table would wipe the user's own jobs.
        if result.returncode and not re.search(rb"no crontab|No such file", result.stderr):
            raise RefusalError(f"`crontab -l` failed: {result.stderr.decode(errors='replace').strip()}")
        return result.stdout

    def _write(self, data: bytes) -> None:
        run(["crontab", "-"], data)


def _cron(command: list[str] | None, home: Path) -> Plan:
    def change(table: str) -> str:
        words = shlex.join(command or ()).replace("%", r"\%")
        line = f"{_MINUTE} {_HOUR} * * * {words} >/dev/null # {_JOB}\n" if command else ""
        table, found = re.subn(rf"(?m)^.* # {_JOB}$\n?", lambda _: line, table)
        if found or not line:
            return table
        return f"{table}\n{line}" if table and not table.endswith("\n") else table + line

    return Plan([_Crontab(home / "crontab", change)])


def _whole(path: Path, text: str) -> Edit:
    return Edit(path, lambda _: text)


SCHEDULERS: dict[str, Callable[[list[str] | None, Path], Plan]] = {
    "systemd": _systemd,
    "launchd": _launchd,
    "cron": _cron,
}
