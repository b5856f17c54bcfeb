//! Every OpenCL call that clvet makes. The mock answers these and no others, and the tests break each in turn.

pub struct Call {
    pub name: &'static str,
    /// Its place in the dispatch table of `cl_khr_icd`.
    pub slot: usize,
    /// One letter for each argument:
    ///
    /// | Letter | Argument |
    /// |---|---|
    /// | `h`, `l` | A handle; a list of one handle |
    /// | `p`, `c` | A context's properties; its callback |
    /// | `o` | Room for handles, after their number and before the count |
    /// | `v` | Room for an event |
    /// | `e` | Room for the status of a call that returns a handle |
    /// | `q` | A query, before the room's size, the room and the answer's size |
    /// | `n`, `g` | A size in bytes; a global size |
    /// | `a` | A kernel's argument, which may be a handle, after its size |
    /// | `s`, `b`, `k` | A list of one source; build options; a kernel's name |
    /// | `.` | Anything else |
    pub args: &'static str,
    pub role: Role,
}

/// What cannot be done without a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Listing,
    Opening,
    Testing,
    Nothing,
}

use Role::{Listing, Nothing, Opening, Testing};

const fn call(name: &'static str, slot: usize, args: &'static str, role: Role) -> Call {
    Call { name, slot, args, role }
}

pub const CALLS: [Call; 27] = [
    call("clGetPlatformIDs", 0, ".o.", Listing),
    call("clGetPlatformInfo", 1, "hq...", Nothing),
    call("clGetDeviceIDs", 2, "h..o.", Listing),
    call("clGetDeviceInfo", 3, "hq...", Nothing),
    call("clCreateContext", 4, "p.lc.e", Opening),
    call("clReleaseContext", 7, "h", Nothing),
    call("clCreateCommandQueue", 9, "hh.e", Opening),
    call("clReleaseCommandQueue", 11, "h", Nothing),
    call("clCreateBuffer", 14, "h.n.e", Testing),
    call("clReleaseMemObject", 18, "h", Nothing),
    call("clCreateProgramWithSource", 26, "h.s.e", Testing),
    call("clReleaseProgram", 29, "h", Nothing),
    call("clBuildProgram", 30, "h.lb..", Testing),
    call("clGetProgramBuildInfo", 33, "hhq...", Nothing),
    call("clCreateKernel", 34, "hke", Testing),
    call("clReleaseKernel", 37, "h", Nothing),
    call("clSetKernelArg", 38, "h..a", Testing),
    call("clGetKernelInfo", 39, "hq...", Nothing),
    call("clGetKernelWorkGroupInfo", 40, "hhq...", Nothing),
    call("clReleaseEvent", 44, "h", Nothing),
    call("clGetEventProfilingInfo", 45, "hq...", Nothing),
    call("clFinish", 47, "h", Testing),
    call("clEnqueueReadBuffer", 48, "hh..n...v", Testing),
    call("clEnqueueWriteBuffer", 49, "hh..n...v", Testing),
    call("clEnqueueCopyBuffer", 50, "hhh..n..v", Testing),
    call("clEnqueueNDRangeKernel", 59, "hh..g...v", Testing),
    call("clGetKernelArgInfo", 101, "h.q...", Nothing),
];
