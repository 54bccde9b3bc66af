"""Trying a failed build on the server too, since the worker may lack something."""

import shutil
from collections import defaultdict
from math import inf

import trio

from dos_referee.bundles.packages import with_packages
from dos_referee.bundles.store import BundleLost, BundleStore
from dos_referee.errors import UserError
from dos_referee.sandbox.process import Launcher
from dos_referee.sitting import Sitting
from dos_tournaments.workers.building import DoesNotBuild, as_host_fault, build_or_blame

_VALID_SECONDS = 60  # Many workers ask at about the same time, and one build answers them all.


class SecondOpinion:
    def __init__(self, bundle_store: BundleStore, launcher: Launcher) -> None:
        self._bundle_store = bundle_store
        self._launcher = launcher
        self._turns: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)
        self._opinions: dict[str, tuple[float, DoesNotBuild | None]] = {}

    async def check(self, bundle: str, sitting: Sitting) -> None:
        """Builds here. Raises DoesNotBuild if that fails too, another HostFault if in doubt."""
        async with self._turns[bundle]:
            given_at, failure = self._opinions.get(bundle, (-inf, None))
            if trio.current_time() - given_at > _VALID_SECONDS:
                failure = await self._build_apart(bundle, sitting)
                self._opinions[bundle] = trio.current_time(), failure
        if failure:
            raise DoesNotBuild(bundle, str(failure))

    async def _build_apart(self, bundle: str, sitting: Sitting) -> DoesNotBuild | None:
        """Builds in a store of its own, where the build from its trial is not found."""
        try:
            launcher = await with_packages(self._launcher, self._bundle_store, sitting.packages)
            with self._bundle_store.scratch() as scratch:
                apart = BundleStore(scratch)
                original, copy = self._bundle_store.zip_of(bundle), apart.zip_of(bundle)
                if not original.exists():
                    raise BundleLost(bundle)
                copy.parent.mkdir()
                await trio.to_thread.run_sync(shutil.copyfile, original, copy)
                await build_or_blame(apart, bundle, launcher, sitting.limits)
        except DoesNotBuild as failure:
            return failure
        except (UserError, OSError) as error:
            raise as_host_fault(error) from error
        return None
