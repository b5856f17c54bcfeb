//! A test's programs and kernels. All are built from source, and none is kept beyond its test.

use std::ffi::CString;
use std::ptr::null_mut;

use ocl::ffi::{self, cl_context, cl_device_id, cl_kernel, cl_program};
use rayon::prelude::*;

use super::api::{self, Result, create, info, status};
use super::channel::{self, optional};
use super::protocol::{Build, Event, Kernel, Space};

/// More gain nothing on NVIDIA's driver.
const THREADS: usize = 4;
/// A compiler expects the stack of a main thread.
const STACK_BYTES: usize = 16 << 20;

pub struct Programs {
    context: cl_context,
    device: cl_device_id,
    programs: Vec<Program>,
    kernels: Vec<(String, cl_kernel, cl_program)>,
}

/// Stages with the same source and options share one.
struct Program {
    source: String,
    options: String,
    handle: cl_program,
    built: Result<()>,
}

// SAFETY: every OpenCL call but `clSetKernelArg`, which neither of these makes, may come from any thread.
unsafe impl Sync for Programs {}
// SAFETY: as above.
unsafe impl Send for Program {}

impl Programs {
    pub fn new(context: cl_context, device: cl_device_id) -> Self {
        Self { context, device, programs: Vec::new(), kernels: Vec::new() }
    }

    pub fn build_ahead(&mut self, builds: &[Build]) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).stack_size(STACK_BYTES).build();
        let compile = || builds.iter().par_bridge().filter_map(|build| self.compile(build).ok()).collect::<Vec<_>>();
        let programs = pool.map(|pool| pool.install(compile));
        self.programs.extend(programs.unwrap_or_default());
    }

    pub fn build(&mut self, build: &Build) -> Result<Kernel> {
        let Build { source, options, entry, describe_args } = build;
        channel::send(&Event::Note(format!("building {entry} with the options: {options}")));
        let known = self.programs.iter().position(|known| (&known.source, &known.options) == (source, options));
        if known.is_none() {
            self.programs.push(self.compile(build)?);
        }
        let Program { handle, ref built, .. } = self.programs[known.unwrap_or(self.programs.len() - 1)];
        self.note_build(handle, entry, built.is_err());
        built.clone()?;
        let name = c_string(entry);
        // SAFETY: the program is built and the name is a C string.
        let kernel = unsafe { create!(clCreateKernel(handle, name.as_ptr())) }?;
        self.kernels.push((entry.clone(), kernel, handle));
        Ok(self.describe(kernel, *describe_args))
    }

    fn compile(&self, Build { source, options, .. }: &Build) -> Result<Program> {
        // Some drivers look for the terminator although they are given the length.
        let (text, flags) = (c_string(source), c_string(options));
        // SAFETY: there is one string, of that length.
        let handle =
            unsafe { create!(clCreateProgramWithSource(self.context, 1, &text.as_ptr(), &text.count_bytes())) }?;
        // SAFETY: there is one device, the options are a C string, and with no callback the call blocks.
        let built = unsafe { status!(clBuildProgram(handle, 1, &self.device, flags.as_ptr(), None, null_mut())) };
        Ok(Program { source: source.clone(), options: options.clone(), handle, built })
    }

    /// After a failure, a query that fails too is part of that failure, and no problem of its own.
    fn note_build(&self, program: cl_program, entry: &str, failed: bool) {
        let ask = |name: &str, query, show: fn(&[u8]) -> String| {
            // SAFETY: both handles are live.
            let answer = unsafe { info!(name, clGetProgramBuildInfo(program, self.device, query)) };
            let text = answer.as_deref().map_or_else(|error| format!(" unavailable: {error}"), show);
            if !failed {
                optional(answer);
            }
            text
        };
        let status = ask("CL_PROGRAM_BUILD_STATUS", ffi::CL_PROGRAM_BUILD_STATUS, |status| {
            let status = api::number(status) as i32;
            let names = ["CL_BUILD_SUCCESS", "CL_BUILD_NONE", "CL_BUILD_ERROR", "CL_BUILD_IN_PROGRESS"];
            format!(" {} ({status})", names.get(status.wrapping_neg() as usize).unwrap_or(&"unknown"))
        });
        let log = ask("CL_PROGRAM_BUILD_LOG", ffi::CL_PROGRAM_BUILD_LOG, |log| match api::text(log) {
            log if log.is_empty() => " (empty)".into(),
            log => format!("\n{log}"),
        });
        channel::send(&Event::Note(format!("build status of {entry}:{status}\nbuild log:{log}")));
    }

    pub fn note_build_of(&self, kernel: usize) {
        let (entry, _, program) = &self.kernels[kernel];
        self.note_build(*program, entry, true);
    }

    fn describe(&self, kernel: cl_kernel, describe_args: bool) -> Kernel {
        // SAFETY, for all three: the handles are live.
        let group =
            |name: &str, query| optional(unsafe { info!(name, clGetKernelWorkGroupInfo(kernel, self.device, query)) });
        let count = optional(unsafe { info!("CL_KERNEL_NUM_ARGS", clGetKernelInfo(kernel, ffi::CL_KERNEL_NUM_ARGS)) });
        let space = |index: u32| {
            let query = ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER;
            let ask = || unsafe { info!("CL_KERNEL_ARG_ADDRESS_QUALIFIER", clGetKernelArgInfo(kernel, index, query)) };
            // A driver is free not to know.
            match api::number(&describe_args.then(ask)?.ok()?) as u32 {
                ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL => Some(Space::Global),
                ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => Some(Space::Constant),
                ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => Some(Space::Local),
                ffi::CL_KERNEL_ARG_ADDRESS_PRIVATE => Some(Space::Private),
                _ => None,
            }
        };
        let required = group("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", ffi::CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        let required = required.and_then(|sizes| <[usize; 3]>::try_from(api::sizes(&sizes)).ok());
        let most = group("CL_KERNEL_WORK_GROUP_SIZE", ffi::CL_KERNEL_WORK_GROUP_SIZE);
        Kernel {
            id: self.kernels.len() - 1,
            required_group: required.filter(|sizes| !sizes.contains(&0)),
            max_group: most.map(|most| api::number(&most) as usize).filter(|&most| most > 0),
            local_bytes: group("CL_KERNEL_LOCAL_MEM_SIZE", ffi::CL_KERNEL_LOCAL_MEM_SIZE)
                .map(|bytes| api::number(&bytes)),
            args: count
                .filter(|count| !count.is_empty())
                .map(|count| (0..api::number(&count).min(4096) as u32).map(space).collect()),
        }
    }

    pub fn kernel(&self, id: usize) -> cl_kernel {
        self.kernels[id].1
    }

    pub fn release(&mut self) {
        // SAFETY, for both: draining forgets each handle as it is released.
        for (_, kernel, _) in self.kernels.drain(..) {
            optional(unsafe { status!(clReleaseKernel(kernel)) });
        }
        for program in self.programs.drain(..) {
            optional(unsafe { status!(clReleaseProgram(program.handle)) });
        }
    }
}

/// A compiler takes a NUL in a source for a space.
fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}
