//! What to do about each cause. A race or undefined behaviour in a kernel can look like any fault of a compiler, so
//! the driver is blamed only for kernels that are proven.

use crate::report::Cause;

pub fn advice(cause: Cause, proven: bool) -> &'static str {
    match (cause, proven) {
        (Cause::Intermittent, true) => {
            "This unmodified built-in kernel has no known race, so suspect the hardware: return clocks and voltage to \
             stock, check cooling and power, then run it again with --repeat 100. If it stays, try another driver version."
        }
        (Cause::Intermittent, false) => {
            "Either the kernel has a race or reads memory that it never set (Oclgrind finds both), or the hardware is \
             overclocked or failing. If the built-in kernels pass here with --repeat 100, look at the kernel."
        }
        (Cause::Optimiser, true) => {
            "The driver's optimiser breaks this unmodified built-in kernel. Try another driver version, and send this \
             zip to the driver's maker. Until then, -cl-opt-disable avoids it, at a cost in speed."
        }
        (Cause::Optimiser, false) => {
            "Optimisation brings out undefined behaviour: look in the kernel for unset variables, unaligned or aliased \
             pointers, signed overflow and missing barriers. Oclgrind finds most of these."
        }
        (Cause::WorkGroupSize, true) => {
            "The driver mishandles this unmodified built-in kernel at this work-group size. Try another driver version; \
             until then, use the size that works."
        }
        (Cause::WorkGroupSize, false) => {
            "Look in the kernel for a missing barrier, a local array that is too small, or a size that it takes for \
             granted. If it needs one size, say so with `local_size` or reqd_work_group_size."
        }
        (Cause::Builtin, true) => {
            "The driver gets a basic operation wrong. Try another driver version, and send this zip to the driver's maker."
        }
        (Cause::Builtin, false) => {
            "That operation is wrong on this device even alone (see `clvet --kernel builtins`). Write it another way, \
             or try another device, to see whether the kernel has a fault of its own too."
        }
        (Cause::OutOfBounds | Cause::Unwritten | Cause::ByteOrder | Cause::ThisDevice, true) => {
            "This unmodified built-in kernel is right elsewhere, so the fault is in this device or its driver. Try \
             another driver version, and send this zip to the driver's maker."
        }
        (Cause::OutOfBounds, false) => {
            "Check the kernel's indices against the manifest's buffer sizes. If it is meant to overwrite an input, mark \
             that buffer `scratch = true`."
        }
        (Cause::Unwritten, false) => {
            "Check that every work item stores its whole result, and that `args`, `item_bytes` and `lanes` match the kernel."
        }
        (Cause::ByteOrder, false) => {
            "The kernel computes the right value and stores it in another order. Change how it stores, or declare the \
             order with `swap` on the buffer."
        }
        (Cause::ThisDevice, false) => {
            "The kernel may rely on something that OpenCL leaves open, such as the width of size_t, alignment or the \
             order of work items. Run it under Oclgrind, and run the built-in kernels on this device, to tell the two apart."
        }
        (Cause::AllDevices, true) => {
            "Separate drivers seldom share a fault. Send this zip to clvet's maintainers: the kernel may be to blame."
        }
        (Cause::AllDevices, false) => {
            "Separate drivers seldom share a fault: look at the kernel, its manifest and its vectors."
        }
        (Cause::Unknown, true) => {
            "This unmodified built-in kernel passes on the drivers that it is tested on, but nothing here shows what is \
             wrong. Try another driver version, and send this zip."
        }
        (Cause::Unknown, false) => {
            "Nothing here shows whose fault it is. Start with the kernel and its vectors; a run that includes a second \
             OpenCL implementation, such as PoCL or Oclgrind, would say more."
        }
    }
}
