//! Why a device is missing, and what its owner can do about it.

use std::fs;
use std::path::{Path, PathBuf};

use super::Device;
use super::driver::Driver;
use crate::redact::Text;
use crate::report::Problem;

pub const NO_LOADER: &str = if cfg!(windows) {
    "Install the graphics driver from your GPU maker's own site; it brings OpenCL.dll. Never take that file from a \
     download site."
} else {
    "Install the OpenCL loader (on Debian and Ubuntu, ocl-icd-libopencl1) and your GPU's OpenCL driver."
};
const NO_DRIVER: &str = if cfg!(windows) {
    "Install the graphics driver from your GPU maker's own site."
} else {
    "Install your GPU's OpenCL driver, or pocl-opencl-icd to test on the CPU. Drivers are listed in \
     /etc/OpenCL/vendors, or where OCL_ICD_VENDORS points."
};
pub const STALE_ENTRY: &str =
    "Reinstall that driver and what it depends on, or remove its entry if it is no longer used.";
pub const BROKEN_DRIVER: &str =
    "Update, reinstall or remove this driver: it can bring down any program that uses OpenCL.";

fn note(call: &str, message: String, advice: &str) -> Problem {
    Problem {
        call: Some(Text::new(call)),
        message: Text::new(message),
        advice: Some(Text::new(advice)),
        ..Problem::default()
    }
}

pub fn unusable_entry(entry: &str, fault: &str) -> Problem {
    note("clGetPlatformIDs", format!("the driver entry {entry} is of no use: {fault}"), STALE_ENTRY)
}

pub fn no_platform(driver: &Driver) -> Problem {
    let (message, advice) = match driver.entry.library {
        Some(_) => (
            format!("{} offers no platform", driver.name()),
            "Its hardware is absent, or its kernel module is not loaded.",
        ),
        None => ("there is no OpenCL platform: the loader knows of no driver".into(), NO_DRIVER),
    };
    note("clGetPlatformIDs", message + " (CL_PLATFORM_NOT_FOUND_KHR, -1001)", advice)
}

pub fn duplicate(platform: &str, first: &str, second: &str) -> Problem {
    let message = format!("duplicate platform: {platform} is offered by {first} and by {second}");
    note(
        "clGetPlatformIDs",
        message,
        "Both are tested. Programs can misbehave with two versions of one driver: remove one.",
    )
}

pub fn no_devices(subject: &str, platform: &str) -> Problem {
    let cache_fault = (platform == "Portable Computing Language").then(pocl_cache_fault).flatten();
    let advice = match cache_fault {
        Some(fault) => {
            format!("PoCL cannot use its cache folder {fault}. Set POCL_CACHE_DIR to a folder that you can write to.")
        }
        None if platform == "rusticl" && std::env::var_os("RUSTICL_ENABLE").is_none() => {
            "rusticl offers only what RUSTICL_ENABLE names, such as radeonsi, iris or llvmpipe, and it is not set."
                .into()
        }
        None => "This is harmless unless that driver is the one for your GPU.".into(),
    };
    note("clGetDeviceIDs", format!("{subject} has no devices (CL_DEVICE_NOT_FOUND, -1)"), &advice)
}

/// PoCL has just tried to make its cache folder, so one that is missing cannot be made.
fn pocl_cache_fault() -> Option<String> {
    let under = |variable, rest| std::env::var_os(variable).map(|base| PathBuf::from(base).join(rest));
    let folder = under("POCL_CACHE_DIR", "")
        .or_else(|| under("LOCALAPPDATA", "pocl"))
        .or_else(|| under("XDG_CACHE_HOME", "pocl"))
        .or_else(|| under("HOME", ".cache/pocl"))?;
    tempfile::tempfile_in(&folder).err().map(|error| format!("{} ({})", folder.display(), error.kind()))
}

/// What Linux shows of GPUs that OpenCL does not. Elsewhere these paths do not exist.
pub fn about_the_machine<'a>(devices: impl Iterator<Item = &'a Device>) -> impl Iterator<Item = Problem> {
    let devices: Vec<_> = devices.collect();
    let vendors: Vec<_> =
        devices.iter().filter(|d| !d.is_cpu()).filter_map(|d| d.text("CL_DEVICE_VENDOR_ID")).collect();
    // Whoever names the drivers knows that others are left out.
    let chosen = std::env::var_os("OCL_ICD_VENDORS").is_some() && !devices.is_empty();
    let problems = [
        locked_nodes(Path::new("/dev"), crate::os::may_use),
        unserved_gpus(Path::new("/sys/bus/pci/devices"), &vendors),
    ];
    problems.into_iter().flatten().filter(move |_| !chosen)
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn locked_nodes(dev: &Path, may_use: fn(&Path) -> bool) -> Vec<Problem> {
    let render = children(&dev.join("dri")).filter(|node| node.to_string_lossy().contains("renderD"));
    let locked = |node: &PathBuf| node.exists() && !may_use(node);
    let advice = "Join the group that owns it (render or video), then log in again.";
    let problem = |node: PathBuf| note("clGetDeviceIDs", format!("you have no access to {}", node.display()), advice);
    render.chain(["kfd", "mali0", "nvidiactl"].map(|name| dev.join(name))).filter(locked).map(problem).collect()
}

fn unserved_gpus(bus: &Path, served: &[&str]) -> Vec<Problem> {
    const MAKERS: [(&str, &str, &str); 3] = [
        ("0x10de", "NVIDIA", "NVIDIA's driver with its OpenCL library (nvidia-opencl-icd on Debian)"),
        ("0x1002", "AMD", "ROCm's OpenCL runtime, or Mesa's rusticl with RUSTICL_ENABLE=radeonsi"),
        ("0x8086", "Intel", "Intel's compute runtime (intel-opencl-icd on Debian)"),
    ];
    let problem = |device: PathBuf| {
        let read = |name| fs::read_to_string(device.join(name)).ok();
        let vendor = read("class").filter(|class| class.starts_with("0x03")).and_then(|_| read("vendor"))?;
        let (_, maker, driver) = MAKERS.iter().find(|(id, ..)| *id == vendor.trim() && !served.contains(id))?;
        let message = format!(
            "an {maker} GPU is on the bus at {}, but no OpenCL driver offers it",
            device.file_name()?.display()
        );
        Some(note("clGetDeviceIDs", message, &format!("Install {driver}.")))
    };
    children(bus).filter_map(problem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        folder
    }

    #[test]
    fn compute_nodes_without_access_are_named() {
        let dev = folder_with(&[("dri/card0", ""), ("dri/renderD128", ""), ("kfd", ""), ("nvidiactl", "")]);
        let problems = locked_nodes(dev.path(), |node| node.ends_with("nvidiactl"));
        let [render, kfd] = &problems[..] else { panic!("{} problems", problems.len()) };
        assert!(render.message.ends_with("renderD128") && kfd.message.ends_with("kfd"));
        assert!(kfd.advice.as_ref().unwrap().contains("render or video"));
    }

    #[test]
    fn a_gpu_that_no_driver_offers_is_named() {
        let bus = folder_with(&[
            ("amd-gpu/class", "0x030000\n"),
            ("amd-gpu/vendor", "0x1002\n"),
            ("nvidia-gpu/class", "0x030200\n"),
            ("nvidia-gpu/vendor", "0x10de\n"),
            ("network/class", "0x020000\n"),
            ("network/vendor", "0x8086\n"),
        ]);
        let problems = unserved_gpus(bus.path(), &["0x10de"]);
        let [amd] = &problems[..] else { panic!("{} problems", problems.len()) };
        assert_eq!(&*amd.message, "an AMD GPU is on the bus at amd-gpu, but no OpenCL driver offers it");
        assert!(amd.advice.as_ref().unwrap().contains("ROCm"));
    }
}
