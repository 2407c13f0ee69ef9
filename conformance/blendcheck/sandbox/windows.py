"""Ties a child, and all that it starts, to the harness's life on Windows, which has no process groups to kill."""

import sys

assert sys.platform == "win32"

import psutil  # noqa: E402
import win32api  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402

SUSPENDED: int = win32con.CREATE_SUSPENDED


class ProcessGroup:
    """A job object. Windows ends its processes when it is closed, as it is when the harness dies."""

    def __init__(self, pid: int) -> None:
        """The process must have been started as `SUSPENDED`, so that it has no children yet. This lets it run."""
        self._job = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
        process = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)
        win32job.AssignProcessToJobObject(self._job, process)
        psutil.Process(pid).resume()

    def kill(self) -> None:
        win32job.TerminateJobObject(self._job, 1)
