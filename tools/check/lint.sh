#!/usr/bin/env bash
# Usage: lint.sh check|format [FILE or FOLDER...]
# Run by `make lint` and `make format`, which set TOOLS_BIN, TIDY_FLAGS and LINTERS.
set -uo pipefail

mode=$1
shift
(($#)) || set -- .

c_files=() c_units=() lua_files=() python_files=() typed_python=() shell_files=() module_files=()
listing=$(find "$@" \( -name .git -o -path ./build -o -path ./shared \) -prune -o -type f -print) ||
    exit 1
while read -r file; do
    file=${file#./}
    case $file in
    *.c) c_files+=("$file") c_units+=("$file") ;;
    *.h | *.inc | *.cpp) c_files+=("$file") ;;
    lua/*.lua) lua_files+=("$file") module_files+=("$file") ;;
    *.lua | bin/*) lua_files+=("$file") ;;
    spec/*.py) python_files+=("$file") ;;
    *.py) python_files+=("$file") typed_python+=("$file") ;;
    *.sh | .ci/run | .ci/step) shell_files+=("$file") ;;
    esac
done < <(sort <<<"$listing")

# with_files ARRAY COMMAND...: runs the command on the array's files, if there are any.
with_files() {
    local -n files=$1
    shift
    ((${#files[@]} == 0)) || "$@" "${files[@]}"
}

tidy() {
    # shellcheck disable=SC2086 # The flags are meant to split into words.
    printf '%s\n' "$@" | xargs -P "${JOBS:-1}" -I{} clang-tidy --quiet {} -- $TIDY_FLAGS 2>&1 |
        sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
}

# The server checks a whole workspace, whichever of its files were named.
language_server() {
    mkdir -p build/luals
    "$TOOLS_BIN/lua-language-server" --check lua --checklevel Warning --configpath "$PWD/.luarc.json" \
        --logpath "$PWD/build/luals" --metapath "$PWD/build/luals/meta" >build/luals/output && return
    tr '\r' '\n' <build/luals/output | grep -vE '^( *|[>=]+ [0-9]+/[0-9]+.*|Initializing.*)$'
    return 1
}

run_linter() {
    case $1 in
    clang-format) with_files c_files clang-format --dry-run --Werror --ferror-limit=2 ;;
    clang-tidy) with_files c_units tidy ;;
    includes) with_files c_files awk -f tools/check/includes.awk ;;
    stylua) with_files lua_files "$TOOLS_BIN/stylua" --check ;;
    luacheck) with_files lua_files luacheck --quiet --no-color ;;
    luals) with_files module_files language_server ;;
    ruff) with_files python_files "$TOOLS_BIN/ruff" check --quiet ;;
    ruff-format) with_files python_files "$TOOLS_BIN/ruff" format --quiet --diff ;;
    mypy) with_files typed_python "$TOOLS_BIN/mypy" --no-error-summary ;;
    shellcheck) with_files shell_files shellcheck ;;
    *) echo "there is no linter named $1" && false ;;
    esac
}

if [[ $mode == format ]]; then
    with_files c_files clang-format -i &&
        with_files lua_files "$TOOLS_BIN/stylua" &&
        with_files python_files "$TOOLS_BIN/ruff" check --quiet --select I --fix &&
        with_files python_files "$TOOLS_BIN/ruff" format --quiet
    exit
fi

failed=()
for linter in $LINTERS; do
    run_linter "$linter" || failed+=("$linter")
done
if ((${#failed[@]})); then
    echo "lint failed: ${failed[*]}" >&2
    exit 1
fi
