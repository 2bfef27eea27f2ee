"""The steps that get the sandbox working, for each kind of system on which it does not."""

from pathlib import Path

OR_TRUST = "or, only if you trust every program with your files, pass --trusted"
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv", "var/run/secrets/kubernetes.io")
_APPARMOR_PROFILE = "abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }"
_SWITCHES = {"user/max_user_namespaces": 15000, "kernel/unprivileged_userns_clone": 1}


def how_to_allow_sandbox(root: Path = Path("/")) -> str:
    """For a Linux that has bubblewrap, but on which it fails. `root` is where the system's files are."""
    # A container sees its host's kernel settings, but cannot change them, so it comes first.
    if any((root / mark).exists() for mark in _CONTAINER_MARKS):
        return (
            "this container forbids it; start the container with "
            "--security-opt seccomp=unconfined --security-opt apparmor=unconfined"
        )
    if _kernel_setting(root, "kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            f"AppArmor forbids it; allow bubblewrap alone with `echo '{_APPARMOR_PROFILE}' | "
            "sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`"
        )
    for name, value in _SWITCHES.items():
        if _kernel_setting(root, name) == "0":
            return f"user namespaces are switched off; run `sudo sysctl {name.replace('/', '.')}={value}`"
    return "it needs bubblewrap 0.8, Linux 5.14 or later and leave to make user namespaces; check those"


def _kernel_setting(root: Path, name: str) -> str:
    try:
        return (root / "proc/sys" / name).read_text(encoding="ascii").strip()
    except OSError:  # not every kernel has it
        return ""
