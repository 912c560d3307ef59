"""Calls with a `delay`, which wait through reloads and restarts."""

from collections.abc import Awaitable, Callable, Mapping
import contextvars
from datetime import timedelta
from typing import Any, TypedDict

import probatio

from homeassistant.components import persistent_notification
from homeassistant.core import CALLBACK_TYPE, Context, HassJob, HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.start import async_at_started
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util
from homeassistant.util.ulid import ulid_now

from ..const import DOMAIN, LOGGER
from ..files import Caller
from ..helpers.wording import async_word
from .values import FunctionError

MAX_DELAY = timedelta(days=31)
MAX_JOBS = 100
# Switching something hours after it was due would come as a surprise.
_MAX_LATE_SECONDS = 3600

type Runner = Callable[[Caller, dict[str, Any]], Awaitable[dict[str, Any]]]
"""Runs a function with some arguments, and gives its result."""


class DelayedCall(TypedDict):
    """A call that is waiting."""

    id: str
    due: float
    owner: str
    """The subentry that has the function."""
    name: str
    arguments: dict[str, Any]
    agent_id: str | None
    user_id: str | None


def parse_delay(value: Any) -> timedelta:
    """Return the length of a delay as a model gives it."""
    if isinstance(value, dict):
        value = {key: part for key, part in value.items() if part not in (None, "")}
    try:
        delay: timedelta = cv.positive_time_period(value or 0)
    except (probatio.Invalid, OverflowError, ValueError) as err:
        raise FunctionError(
            "Invalid delay: give hours, minutes and seconds, none of them negative"
        ) from err
    if delay > MAX_DELAY:
        raise FunctionError(f"The delay is too long (limit: {MAX_DELAY.days} days)")
    return delay


class Delayed:
    """Keeps the waiting calls, and runs each at most once."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with none."""
        self.jobs: list[DelayedCall] = []
        self._hass = hass
        self._store = Store[list[DelayedCall]](
            hass, 1, f"{DOMAIN}.delayed", private=True, atomic_writes=True
        )
        self._owners: dict[str, Mapping[str, Runner]] = {}
        self._running = False
        self._cancel_timer: CALLBACK_TYPE | None = None

    async def async_start(self) -> CALLBACK_TYPE:
        """Run the calls, once Home Assistant has started. Return what stops that."""
        self.jobs = await self._store.async_load() or []

        @callback
        def begin(_: HomeAssistant) -> None:
            self._running = True
            self._arm()

        cancel_start = async_at_started(self._hass, begin)

        @callback
        def stop() -> None:
            cancel_start()
            self._running = False
            self._arm()

        return stop

    @callback
    def async_set_runners(
        self, owner: str, runners: Mapping[str, Runner] | None
    ) -> None:
        """Say which functions an agent has now, or with None that it is not loaded."""
        if runners is None:
            self._owners.pop(owner, None)
        else:
            self._owners[owner] = runners
        self._arm()

    async def async_add(
        self,
        owner: str,
        name: str,
        caller: Caller,
        arguments: dict[str, Any],
        delay: timedelta,
    ) -> None:
        """Keep a call for later."""
        if len(self.jobs) >= MAX_JOBS:
            raise FunctionError(
                f"Too many delayed calls are waiting (limit: {MAX_JOBS})"
            )
        job = DelayedCall(
            id=ulid_now(),
            due=(dt_util.utcnow() + delay).timestamp(),
            owner=owner,
            name=name,
            arguments=arguments,
            agent_id=caller.agent_id,
            user_id=caller.context.user_id,
        )
        await self._async_keep([*self.jobs, job])

    async def async_cancel(self, job_id: str) -> bool:
        """Drop a call, and return whether it was waiting."""
        others = [job for job in self.jobs if job["id"] != job_id]
        was_waiting = len(others) < len(self.jobs)
        await self._async_keep(others)
        return was_waiting

    async def _async_keep(self, jobs: list[DelayedCall]) -> None:
        self.jobs = sorted(jobs, key=lambda job: job["due"])
        self._arm()
        await self._store.async_save(self.jobs)

    def _time_for(self, job: DelayedCall) -> float:
        """Return when to run a call, or to give up on one whose agent is away."""
        return job["due"] + (0 if job["owner"] in self._owners else _MAX_LATE_SECONDS)

    def _arm(self) -> None:
        if self._cancel_timer:
            self._cancel_timer()
            self._cancel_timer = None
        if self._running and self.jobs:
            wait = min(map(self._time_for, self.jobs)) - dt_util.utcnow().timestamp()
            # The timer must not carry along the conversation that happened to set it.
            self._cancel_timer = contextvars.Context().run(
                async_call_later, self._hass, max(0, wait), HassJob(self._async_due)
            )

    async def _async_due(self, _: object) -> None:
        now = dt_util.utcnow().timestamp()
        due = [job for job in self.jobs if self._time_for(job) <= now]
        runners = [self._owners.get(job["owner"], {}).get(job["name"]) for job in due]
        await self._async_keep([job for job in self.jobs if job not in due])
        for job, run in zip(due, runners, strict=True):
            self._hass.async_create_task(self._async_run(job, run, now - job["due"]))

    async def _async_run(
        self, job: DelayedCall, run: Runner | None, late: float
    ) -> None:
        hass, user_id = self._hass, job["user_id"]
        problem: object
        if run is None:
            problem = "The function or its agent is no longer there"
        elif late > _MAX_LATE_SECONDS:
            problem = "It was not run, as it was more than an hour overdue"
        elif user_id and not (
            (user := await hass.auth.async_get_user(user_id)) and user.is_active
        ):
            problem = async_word(hass, "delayed_user_gone")
        else:
            caller = await Caller.async_create(
                hass, Context(user_id), agent_id=job["agent_id"]
            )
            problem = _problem(await run(caller, job["arguments"]))
            if problem and caller.is_admin:
                # Every user sees a notification, and this may name a private file.
                LOGGER.warning(
                    "The delayed call of %s failed: %s", job["name"], problem
                )
                problem = async_word(hass, "reason_in_log")
        if problem:
            # Indented lines are shown as they are, not as Markdown.
            lines = "\n".join(
                f"    {line}" for line in str(problem)[:1000].splitlines()
            )
            persistent_notification.async_create(
                hass,
                lines,
                async_word(hass, "delayed_call_failed", name=job["name"]),
                f"{DOMAIN}_{job['id']}",
            )


def _problem(result: Any) -> object:
    """Return what went wrong, also in one of several results."""
    if isinstance(result, list):
        return next(filter(None, map(_problem, result)), None)
    if not isinstance(result, dict):
        return None
    if code := result.get("exit_code"):
        return f"Exit code {code}. {result.get('stderr', '')}"
    return result.get("error") or _problem(result.get("result"))
