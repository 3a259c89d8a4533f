"""A trial run, of a new verify.sh or of an installed hook, must not take on the settings or the run around it."""

from prove_it.base.git_environment import clean_environment


def trial_environment() -> dict[str, str]:
    return {name: value for name, value in clean_environment().items() if not name.startswith("PROVE_IT_")}
