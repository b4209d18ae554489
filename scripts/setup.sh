# Shared by the scripts in this folder, which source it. It moves to the top of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
    echo "error: $*" >&2
    exit 1
}

# Install system packages, where there is apt-get and the right to use it.
apt_install() {
    command -v apt-get >/dev/null || return 1
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || return 1
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing with apt-get: $*" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >&2
}

find_python() {
    local python
    for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "install Python 3.11 or later"
}

make_venv() {
    local python
    python=$(find_python) || exit 1
    "$python" -c 'import ensurepip' 2>/dev/null || apt_install "$python-venv" ||
        fail "install Python's venv module (Debian and Ubuntu: $python-venv)"
    "$python" -m venv .venv
}

# Install the project into .venv with the given extras, unless that was done since pyproject.toml changed.
install_project() {
    local target=".${1:+[$1]}" stamp=".venv/installed${1:+-$1}"
    [[ -x .venv/bin/pip ]] || make_venv
    if [[ ! $stamp -nt pyproject.toml ]]; then
        echo "Installing GraphMDL into .venv" >&2
        .venv/bin/python -m pip install --quiet --editable "$target" >&2
        touch "$stamp"
    fi
    export PATH="$PWD/.venv/bin:$PATH"
}

# Compile once, or each test process and each worker would do so side by side.
compile_kernels() {
    unset PYTHONDONTWRITEBYTECODE  # The tests start Python many times.
    graphmdl mine examples/library.gspan --directed >/dev/null
    graphmdl mine examples/library.gspan --directed --min-support 10 --max-vertices 3 >/dev/null
    python -m graphmdl.jit.warming graphmdl.matching.counting
}
