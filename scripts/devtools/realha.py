"""Boot a real Home Assistant on loopback.

Run the code that uses it with `scripts/run-in-ha VERSION python FILE`:

    with RealHA(sys.prefix, "custom_components") as ha:
        ha.flow("my_domain", {"api_key": "x"})
        ha.converse("hello", agent_id="conversation.mine")
"""

from collections.abc import Callable
from contextlib import suppress
import json
import os
from pathlib import Path
import secrets
import shutil
import subprocess
import tempfile
import time
from typing import Any, Self

from .client import HAClient, HAError
from .processes import free_port, stop_process

__all__ = ["HAError", "RealHA"]

# These call out to the internet when set up. A disabled entry keeps them off.
KEEP_OFF = ("marketplace", "radio_browser")
# The environments may hold an earlier patch release of it than the one that is pinned.
SKIP_FRONTEND = "--skip-pip-packages=home-assistant-frontend"


class RealHA(HAClient):
    """One Home Assistant process with a throw-away config folder."""

    def __init__(
        self,
        venv: str | Path,
        custom_components: str | Path | None = None,
        *,
        config: str = "",
        files: dict[str, str | bytes] | None = None,
        keep: bool = False,
        wheels: Path | None = None,
    ) -> None:
        """Lay out the config folder; `config` is added to configuration.yaml.

        Given a folder of `wheels`, Home Assistant installs what it lacks from there.
        """
        super().__init__(free_port())
        self.python = Path(venv).absolute() / "bin/python"
        self.config_dir = Path(tempfile.mkdtemp(prefix="realha-"))
        self.keep = keep
        self.wheels = wheels
        self.process: subprocess.Popen[bytes] | None = None
        if custom_components:
            shutil.copytree(
                custom_components,
                self.config_dir / "custom_components",
                ignore=shutil.ignore_patterns("__pycache__"),
            )
        self.write("configuration.yaml", "assist_pipeline:\n" + config)
        self._seed_storage()
        for name, data in (files or {}).items():
            self.write(name, data)

    def write(self, name: str, data: str | bytes) -> Path:
        """Write a file under the config folder."""
        path = self.config_dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def _store(self, key: str, data: dict[str, Any]) -> None:
        body = {"version": 1, "minor_version": 1, "key": key, "data": data}
        self.write(f".storage/{key}", json.dumps(body))

    def _seed_storage(self) -> None:
        # `http:` in YAML is a trial, after which Home Assistant restarts on all
        # interfaces. A version 1 store is migrated as already confirmed.
        self._store("http", {"server_host": ["127.0.0.1"], "server_port": self.port})
        self._store("core.network", {"configured_adapters": ["lo"]})
        entries = [
            {
                "entry_id": secrets.token_hex(16),
                "version": 1,
                "domain": domain,
                "title": domain,
                "data": {},
                "source": "user",
                "disabled_by": "user",
            }
            for domain in KEEP_OFF
        ]
        self._store("core.config_entries", {"entries": entries})

    @property
    def log(self) -> str:
        """Everything that the process has printed."""
        return (self.config_dir / "console.log").read_text(errors="replace")

    def start(self, timeout: float = 180) -> Self:
        """Start, onboard the first time, and wait until Home Assistant is running."""
        python = [self.python, "-W", "default::DeprecationWarning"]
        command = [*python, "-m", "homeassistant", "-c", self.config_dir]
        skip = SKIP_FRONTEND if self.wheels else "--skip-pip"
        with (self.config_dir / "console.log").open("ab") as out:
            self.process = subprocess.Popen(
                [*command, skip, "--log-no-color"],
                env=self._variables(),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                cwd=self.config_dir,
            )
        try:
            self._wait_until_running(timeout)
        except BaseException:
            self.stop()
            raise
        return self

    def _variables(self) -> dict[str, str]:
        variables = dict(os.environ)
        # With the checkout on the path, its code could be loaded in place of the copy.
        variables.pop("PYTHONPATH", None)
        # No picture starts a download of the recognition model, unless this says where.
        variables.setdefault("EXTENDED_OPENAI_MODEL_HUB", "")
        if self.wheels:
            source = f"no-index = true\nfind-links = [{json.dumps(str(self.wheels))}]"
            variables["UV_CONFIG_FILE"] = str(self.write("uv.toml", source))
            variables["UV_NO_CACHE"] = "1"
        return variables

    def _wait_until_running(self, timeout: float) -> None:
        if not self.token:
            self.wait(lambda: self.get("/api/onboarding"), timeout)
            self.onboard()
        self.wait(lambda: self.get("/api/config")["state"] == "RUNNING", timeout)
        if self.get("/api/config")["recovery_mode"]:
            raise HAError(f"Started in recovery mode:\n{self.log[-4000:]}")

    def wait(self, ready: Callable[[], Any], timeout: float = 30) -> Any:
        """Poll until `ready` returns something true, and return that."""
        deadline = time.monotonic() + timeout
        while (
            time.monotonic() < deadline and self.process and self.process.poll() is None
        ):
            with suppress(OSError, HAError):
                if result := ready():
                    return result
            time.sleep(0.2)
        raise HAError(f"Not ready:\n{self.log[-4000:]}")

    def stop(self) -> None:
        """Stop Home Assistant."""
        if self.process:
            stop_process(self.process)

    def restart(self) -> None:
        """Stop and start again, with the same config folder and token."""
        self.stop()
        self.start()

    def __enter__(self) -> Self:
        """Start Home Assistant."""
        return self.start()

    def __exit__(self, *exc: object) -> None:
        """Stop Home Assistant and remove its config folder."""
        self.stop()
        if not self.keep:
            shutil.rmtree(self.config_dir, ignore_errors=True)
