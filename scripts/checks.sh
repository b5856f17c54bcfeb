# shellcheck shell=bash
# For scripts that check a built clvet. Each case runs in an empty folder under $scratch.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

apt_install jq unzip ocl-icd-libopencl1 pocl-opencl-icd
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/vendors"
cp /etc/OpenCL/vendors/pocl.icd "$scratch/vendors"
export OCL_ICD_VENDORS=$scratch/vendors
unset OCL_ICD_FILENAMES

# run_cases FUNCTION...
run_cases() {
    local name
    for name; do
        say "case: $name"
        mkdir "$scratch/$name"
        (
            cd "$scratch/$name"
            "$name"
        )
    done
}

fail() { cat console >&2 && die "$*"; }

# exits CODE COMMAND...: leaves what the command printed in the file `console`.
exits() {
    local code=0
    timeout --foreground 300 "${@:2}" >console 2>&1 || code=$?
    ((code == $1)) || fail "${*:2} exited with $code, not $1"
}

says() { grep -qF -- "$1" console || fail "the console does not say: $1"; }

# reports CONDITION [FOLDER]: a jq condition on the report of the one zip in the folder.
reports() {
    local zips=("${2:-reports}"/*.zip)
    [[ ${#zips[@]} == 1 && -f ${zips[0]} ]] || fail "expected one zip, not ${zips[*]}"
    [[ $(unzip -p "${zips[0]}" report.json | jq "$1") == true ]] || fail "the report does not meet: $1"
}

# passes FOLDER
passes() { reports '.verdict == "pass" and (.results | length > 0 and all(.status == "pass" and .checked > 0))' "$1"; }
