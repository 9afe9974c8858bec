"""For the tests of the `chnative` command."""


def message(done):
    """The one line that a failed command leaves."""
    assert done.returncode == 1, done.stderr
    [line] = done.stderr.decode(errors="replace").splitlines()
    assert line.startswith("chnative: ")
    return line
