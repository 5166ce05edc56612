"""The profile that a user chose."""

from typing import Any, cast

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.screen.views import announce
from timon_core.rules.screen.onboarding import OnboardingProfile, Profile
from timon_core.store.screen.screens import PreferenceRow


class Onboarding(Area):
    """Who you said you are, which the guided tour goes by."""

    @read("kanban:read")
    def profile_get(self) -> OnboardingProfile:
        """Show the profile that the user chose: developer, automation or beginner."""
        row = PreferenceRow.of(self._tx.caller.account_id)
        return OnboardingProfile(profile=cast(Any, row.profile))

    @write("kanban:read")
    def profile_set(self, profile: Profile) -> OnboardingProfile:
        """Record the profile that the user chose. Nothing changes on screen.

        Args:
            profile: What they answered.
        """
        PreferenceRow.put(self._tx.caller.account_id, profile=profile)
        announce(self._tx, "screen.profile", f"The profile is {profile}")
        return OnboardingProfile(profile=profile)
