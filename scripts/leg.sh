# shellcheck shell=bash
# What the legs of the matrix share.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
cd "$root"

# run_leg LIBRARY VERSION [ARGUMENT...]: runs clvet on the driver in this library alone. VERSION is a pattern for the
# platform's name and version. The zip and junit.xml go to reports/LEG.
run_leg() {
    local out=reports/${0##*/} library=$1 version=$2 faults
    shift 2
    need_rust
    apt_install ocl-icd-libopencl1 jq
    cargo build --locked
    rm -rf "$out"
    mkdir -p "$out/vendors"
    echo "$library" >"$out/vendors/${0##*/}.icd"
    OCL_ICD_VENDORS=$PWD/$out/vendors OCL_ICD_FILENAMES='' "$CARGO_TARGET_DIR/debug/clvet" \
        --out "$out" --junit "$out/junit.xml" --json "$@" >"$out/report.json"

    # clvet passes a device that skips some tests, and takes whichever driver it is given.
    faults=$(jq -r --arg version "$version" '
        (.devices[] | "\(.platform) \(.properties.CL_PLATFORM_VERSION)" | select(test($version) | not)
            | "the driver is \(.), not \($version)"),
        (.results[] | select(.status == "skip") | "\(.kernel) (\(.variant)) was skipped: \(.message)")
    ' "$out/report.json")
    [[ -z $faults ]] || die "$faults"
}
