//! The driver's platforms and their devices.

use std::ffi::{OsStr, c_void};
use std::ptr::null_mut;

use ocl::ffi::{CL_DEVICE_NOT_FOUND, CL_DEVICE_TYPE_ALL, CL_PLATFORM_NOT_FOUND_KHR, cl_device_id, cl_platform_id};

use super::api::{self, Result, status};
use super::protocol::{Call, Cause, Error, Place};

/// A driver that claims more is answering with junk.
const MOST: u32 = 4096;

#[derive(Default)]
pub struct Platforms(Vec<(cl_platform_id, Result<Vec<cl_device_id>>)>);

impl Platforms {
    pub fn list(library: Option<&OsStr>) -> Result<Self> {
        // SAFETY: `handles` passes room for as many handles as it says.
        let ask = |room, ids, count| unsafe { status!(clGetPlatformIDs(room, ids, count)) };
        let platforms = handles(ask, CL_PLATFORM_NOT_FOUND_KHR)?;
        if let Some(library) = library.filter(|_| platforms.is_empty()) {
            api::examine(library).map_err(|cause| Error { call: Call::new("clGetPlatformIDs"), cause })?;
        }
        let devices = |platform: cl_platform_id| {
            // SAFETY: as above, and the platform is the driver's own.
            let ask =
                |room, ids, count| unsafe { status!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count)) };
            (platform, handles(ask, CL_DEVICE_NOT_FOUND))
        };
        Ok(Self(platforms.into_iter().map(devices).collect()))
    }

    pub fn device_counts(&self) -> Vec<Result<usize>> {
        self.0.iter().map(|(_, devices)| devices.as_ref().map(Vec::len).map_err(Error::clone)).collect()
    }

    pub fn platform(&self, index: usize) -> Result<cl_platform_id> {
        self.0.get(index).map(|(platform, _)| *platform).ok_or_else(|| gone("clGetPlatformIDs"))
    }

    pub fn device(&self, (platform, index): Place) -> Result<cl_device_id> {
        self.platform(platform)?;
        self.0[platform].1.clone()?.get(index).copied().ok_or_else(|| gone("clGetDeviceIDs"))
    }
}

fn gone(function: &str) -> Error {
    Error { call: Call::new(function), cause: Cause::Other("no longer lists the device".into()) }
}

/// Asks for a count and then for the handles. The code `none` is an empty list.
fn handles(ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>, none: i32) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    match ask(0, null_mut(), &mut count) {
        Err(Error { cause: Cause::Code(code), .. }) if code == none => return Ok(Vec::new()),
        other => other?,
    }
    let mut listed = vec![null_mut(); count.min(MOST) as usize];
    if !listed.is_empty() {
        ask(listed.len() as u32, listed.as_mut_ptr(), null_mut())?;
    }
    // A loader that is told of one driver in two ways lists it twice.
    let distinct: indexmap::IndexSet<_> = listed.into_iter().filter(|handle| !handle.is_null()).collect();
    Ok(distinct.into_iter().collect())
}
