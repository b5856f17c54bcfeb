//! An open device, and a pass through a test's stages on it. Every call here exists in OpenCL 1.1.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::time::Instant;

use ocl::ffi::{
    CL_CONTEXT_PLATFORM, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START, CL_QUEUE_PROFILING_ENABLE,
    cl_command_queue, cl_context, cl_device_id, cl_event, cl_mem, cl_platform_id,
};

use super::api::{self, Result, create, info, status};
use super::channel::{self, optional};
use super::memory::Memory;
use super::program::Programs;
use super::protocol::{Arg, Launch, Outcome, Step};

pub struct Context {
    context: cl_context,
    queue: cl_command_queue,
    pub programs: Programs,
    memory: Memory,
}

extern "C" fn on_error(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if !text.is_null() {
        // SAFETY: the driver passes a C string.
        channel::callback(|| api::text(unsafe { CStr::from_ptr(text) }.to_bytes()));
    }
}

impl Context {
    pub fn open(platform: cl_platform_id, device: cl_device_id) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM as isize, platform as isize, 0];
        // SAFETY: the handles are the driver's own, and the properties end in 0.
        let context = unsafe { create!(clCreateContext(properties.as_ptr(), 1, &device, Some(on_error), null_mut())) }?;
        // SAFETY: the context is for this device. Every device supports profiling.
        let queue = unsafe { create!(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE)) }?;
        Ok(Self { context, queue, programs: Programs::new(context, device), memory: Memory::new(context, queue) })
    }

    pub fn launch(&mut self, launch: &Launch) -> Result<Outcome> {
        // Buffers that the device has no room for would fail a smaller launch too.
        self.pass(launch).inspect_err(|_| self.memory.release())
    }

    fn pass(&mut self, launch: &Launch) -> Result<Outcome> {
        self.memory.prepare(&launch.buffers)?;
        let mut outcome = Outcome::default();
        for step in &launch.steps {
            // A program that seemed to build may have more to say once it has failed to run.
            let seconds = self.run(step, launch.profile).inspect_err(|_| self.programs.note_build_of(step.kernel))?;
            outcome.seconds.push(seconds);
            for &(buffer, tile) in &step.reads {
                outcome.outputs.push(self.memory.output(buffer, launch.buffers[buffer].bytes, tile)?);
            }
        }
        outcome.changes = self.memory.changes(&launch.buffers)?;
        Ok(outcome)
    }

    fn run(&self, step: &Step, profile: bool) -> Result<f64> {
        let kernel = self.programs.kernel(step.kernel);
        for (index, arg) in (0..).zip(&step.args) {
            let (size, value): (_, *const c_void) = match arg {
                Arg::Buffer(buffer) => (size_of::<cl_mem>(), std::ptr::from_ref(self.memory.handle(*buffer)).cast()),
                Arg::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                Arg::Local(bytes) => (*bytes, null()),
            };
            // SAFETY: `value` points to `size` bytes, or is null for local memory.
            unsafe { status!([format!("argument {}", index + 1)] clSetKernelArg(kernel, index, size, value)) }?;
        }
        let (dimensions, global, local) = (step.global.len() as u32, step.global.as_ptr(), step.local.as_ptr());
        let offset = step.offset.as_ref().map_or(null(), |offset| offset.as_ptr());
        let mut event: cl_event = null_mut();
        let wanted = if profile { &raw mut event } else { null_mut() };
        let start = Instant::now();
        // SAFETY: the three lists have one extent for each dimension. What the kernel does is this process's risk.
        unsafe {
            status!(clEnqueueNDRangeKernel(self.queue, kernel, dimensions, offset, global, local, 0, null(), wanted))?;
            status!(clFinish(self.queue))?;
        }
        let seconds = start.elapsed().as_secs_f64();
        // Some drivers make up their events' times: rusticl 22.3 gives every command one nanosecond.
        let plausible = |timed: &f64| (1e-7..seconds * 2.0 + 1e-3).contains(timed);
        Ok(if event.is_null() { seconds } else { duration(event).filter(plausible).unwrap_or(seconds) })
    }

    pub fn release(&mut self) {
        self.memory.release();
        self.programs.release();
    }

    pub fn close(mut self) {
        self.release();
        // SAFETY: nothing uses either handle again.
        unsafe {
            optional(status!(clReleaseCommandQueue(self.queue)));
            optional(status!(clReleaseContext(self.context)));
        }
    }
}

/// How long a finished command took, in seconds. Releases its event.
fn duration(event: cl_event) -> Option<f64> {
    // SAFETY: the event is live until the release.
    let time = |name: &str, query| optional(unsafe { info!(name, clGetEventProfilingInfo(event, query)) });
    let start = time("CL_PROFILING_COMMAND_START", CL_PROFILING_COMMAND_START);
    let end = time("CL_PROFILING_COMMAND_END", CL_PROFILING_COMMAND_END);
    // SAFETY: as above.
    optional(unsafe { status!(clReleaseEvent(event)) });
    let nanoseconds = api::number(&end?).checked_sub(api::number(&start?))?;
    Some(nanoseconds as f64 / 1e9)
}
