//! Words and codes that have been seen before, and what they meant then. Codes mislead, so these only add advice.

use std::sync::LazyLock;

use regex::RegexSet;

/// The first that matches is taken, so the particular come before the general.
const SIGNATURES: &[(&str, &str)] = &[
    (
        r"cannot find the include file|cyclic include of",
        "Put the file beside the one that includes it, or name its folder in the manifest's `include`.",
    ),
    (
        r"takes \d+ arguments|argument \d+ of `|CL_INVALID_(ARG_|KERNEL_ARGS)",
        "The manifest's `args` must match the kernel's parameters in number, kind and size.",
    ),
    (r"CL_INVALID_KERNEL_NAME", "The program has no kernel of the name in `entry`; a define may hide it."),
    (r"Oclgrind: .*data race", "Two work items touch the same memory with no barrier or atomic between them."),
    (r"Oclgrind: .*Uninitialized", "The kernel uses a value that nothing has set."),
    (r"Oclgrind: .*divergence", "Every work item of a group must reach the same barriers."),
    (
        r"registered more than once|inconsistency in registered CommandLine",
        "Two copies of LLVM have met in one process: install the driver and LLVM from one source.",
    ),
    (
        r"Abort was called at \d+ line",
        "Intel's GPU runtime has aborted like this when it did not match the system's kernel; a system update helped.",
    ),
    (r"OpenCLOn12", "Microsoft's OpenCL compatibility pack has crashed like this; updating or removing it helped."),
    (r"Unable to open /dev/kfd", "Join the group that owns /dev/kfd (render or video), then log in again."),
    (
        r"expected src and dst have the same size",
        "One AMD compiler has refused valid as_ casts like this; check the cast's sizes, then write it with shifts.",
    ),
    (
        r"call to '\w+' is ambiguous",
        "Give all arguments of that built-in function the same type; compilers differ in what they convert.",
    ),
    (
        r"amd_\w+.{0,40}implicitly|implicit declaration of function 'amd_",
        "AMD's media operations need `#pragma OPENCL EXTENSION cl_amd_media_ops : enable`, and an AMD device.",
    ),
    (r"cannot open file.*mesa3d\.bc", "Mesa's Clover has no library for this chip; use rusticl or the maker's driver."),
    (r"unknown target CPU", "This driver's LLVM is older than the processor; install a newer PoCL."),
    (r"cvms_element_build_from_source", "Apple's compiler service failed without giving a reason; no cure is known."),
    (
        r"LLVM ERROR|Brig container validation has failed",
        "The compiler gave up inside its optimiser; -cl-opt-disable has helped with this.",
    ),
    (
        r"libamd_comgr|IGC: Internal Compiler Error|frontend command failed due to signal",
        "The compiler itself crashed; an earlier driver version has helped with this.",
    ),
    (
        r"newComputePipelineState failed",
        "On Apple's GPUs this has meant a kernel that wants more than 32 KiB of local memory.",
    ),
    (
        r"Final linking of kernel",
        "PoCL links each kernel at its first launch, and needs the C library's development files for that.",
    ),
    (
        r"Could not create top ?dir",
        "PoCL cannot make its cache folder; set POCL_CACHE_DIR to one with a plain name that you can write to.",
    ),
    (r"Memory access fault by GPU node", "The GPU touched memory that is not the kernel's."),
    (
        r"drm_intel_gem_bo_context_exec",
        "Beignet failed to submit the kernel and did not say so; use Intel's compute runtime.",
    ),
    (r"GPU HANG", "The system reset the GPU because a launch took too long."),
    (r"pure virtual method called", "The driver used an object that it had already destroyed."),
    (
        r"clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY",
        "From this call, that code has meant no access to the GPU's node under /dev.",
    ),
    (
        r"clCreateCommandQueue returned CL_OUT_OF_HOST_MEMORY",
        "On older Radeons, setting GPU_FORCE_64BIT_PTR=1 has helped with this.",
    ),
    (
        r"clCreateContext returned",
        "Another program may hold the device. After a driver update, a restart or the next version has helped.",
    ),
    (
        r"CL_INVALID_PROGRAM_EXECUTABLE",
        "The build looked fine, yet there is nothing to run; the log has the build's status and log from after the failure.",
    ),
    (
        r"CL_INVALID_WORK_(GROUP|ITEM)_SIZE",
        "The kernel's limit on work-groups can be below the device's; try a smaller `local_size`.",
    ),
    (
        r"clEnqueueNDRangeKernel returned CL_OUT_OF_RESOURCES",
        "At a launch, that code has meant a work-group too large for the kernel.",
    ),
    (r"CL_MEM_OBJECT_ALLOCATION_FAILURE", "The device is out of memory; close other programs that use it."),
    (
        r"(clFinish|Buffer) returned (CL_OUT_OF_RESOURCES|CL_INVALID_COMMAND_QUEUE|CL_EXEC_STATUS|the unknown code -9999)",
        "After a launch, that code has meant a stray memory access or a reset by the system's watchdog.",
    ),
    (
        r"CL_INVALID_BUILD_OPTIONS",
        "This driver does not know one of the build options, or a define's value has a space.",
    ),
    (
        r"hung in clBuildProgram|died in clBuildProgram: SIGKILL",
        "Optimisers have taken endless time or memory on large kernels; less unrolling or -cl-opt-disable has helped.",
    ),
    (r"died in clBuildProgram", "No source should crash a compiler, so its maker will want to know."),
    (
        r"died in cl(Finish|EnqueueNDRangeKernel): (SIGSEGV|SIGBUS|.*0xC0000005)",
        "On a CPU device, a kernel's stray memory access ends the process like this.",
    ),
    (
        r"hung in cl(Finish|EnqueueNDRangeKernel)",
        "A loop without end, or a barrier that not all work items reach, hangs like this. On a slow device, raise --timeout.",
    ),
    (r"CL_BUILD_PROGRAM_FAILURE", "The build log has the compiler's reason."),
];

/// Advice for a failure, from its message and its log.
pub fn recognise(message: &str, log: &str) -> Option<&'static str> {
    static SET: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(SIGNATURES.iter().map(|(pattern, _)| pattern)).unwrap());
    [message, log].iter().filter_map(|text| SET.matches(text).iter().next()).min().map(|index| SIGNATURES[index].1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_s_particular_words_beat_the_general_code() {
        let message = "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE (-11)";
        assert!(recognise(message, "error: unknown target CPU 'generic'").unwrap().contains("newer PoCL"));
        assert!(recognise(message, "k.cl:3:9: error: call to 'bitselect' is ambiguous").unwrap().contains("same type"));
        assert!(recognise(message, "error: expected ';'").unwrap().contains("build log"));
        assert_eq!(recognise("3 of 64 items are wrong", "build log: (empty)"), None);
    }
}
