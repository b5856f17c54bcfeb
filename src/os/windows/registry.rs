//! The drivers that Windows lists. Its loader cannot be told to load just one, so workers load them directly.

use std::collections::HashSet;
use std::ffi::OsString;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    CM_Get_DevNode_Status, CM_PROB_NEED_RESTART, DIGCF_PRESENT, DN_NEED_RESTART, GUID_DEVCLASS_DISPLAY,
    GUID_DEVCLASS_SOFTWARECOMPONENT, SP_DEVINFO_DATA, SPDRP_DRIVER, SetupDiDestroyDeviceInfoList,
    SetupDiEnumDeviceInfo, SetupDiGetClassDevsW, SetupDiGetDeviceRegistryPropertyW,
};
use windows_sys::core::GUID;
use winreg::HKLM;
use winreg::types::FromRegValue;

use crate::os::DriverEntry;

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const CLASSES: &str = r"SYSTEM\CurrentControlSet\Control\Class";
const DRIVER_NAME: &str = if cfg!(target_pointer_width = "64") { "OpenCLDriverName" } else { "OpenCLDriverNameWow" };

/// Each listed library once, and last the loader, which knows of more: Store packages and `OCL_ICD_FILENAMES`.
pub fn driver_entries() -> Vec<DriverEntry> {
    let devices = [GUID_DEVCLASS_DISPLAY, GUID_DEVCLASS_SOFTWARECOMPONENT].iter().flat_map(present_devices);
    let mut entries: Vec<_> = devices.filter_map(Device::entry).chain(vendors()).collect();
    // Of two entries for one library, the usable one counts.
    entries.sort_by_key(|entry| entry.fault.is_some());
    let system = super::system_folder();
    let mut seen = HashSet::new();
    entries.retain(|entry| {
        let path = system.join(entry.library.as_deref().unwrap_or_default());
        seen.insert(path.canonicalize().unwrap_or(path).into_os_string().to_ascii_lowercase())
    });
    entries.push(DriverEntry::default());
    entries
}

fn direct(key: &str, library: OsString, fault: Option<&str>) -> DriverEntry {
    DriverEntry { origin: format!(r"HKLM\{key}"), library: Some(library), direct: true, fault: fault.map(Into::into) }
}

/// The name of each value is a library.
fn vendors() -> Vec<DriverEntry> {
    let Ok(key) = HKLM.open_subkey(VENDORS) else { return Vec::new() };
    let values = key.enum_values().map_while(Result::ok).filter(|(library, _)| !library.is_empty());
    let fault = |value| match u32::from_reg_value(&value) {
        Ok(0) => None,
        _ => Some("it is switched off, since its value is not the DWORD 0"),
    };
    values.map(|(library, value)| direct(VENDORS, library.into(), fault(value))).collect()
}

struct Device {
    /// Its driver's settings.
    key: String,
    awaits_restart: bool,
}

impl Device {
    fn entry(self) -> Option<DriverEntry> {
        let key = HKLM.open_subkey(&self.key).ok()?;
        // Drivers write a string, or a list of which the first counts.
        let names = key.get_value::<String, _>(DRIVER_NAME).ok()?;
        let library = names.lines().next().filter(|name| !name.is_empty())?;
        // The library may be newer than the running kernel driver, so the loader leaves it alone too.
        let fault = self.awaits_restart.then_some("Windows must be restarted to finish installing it");
        Some(direct(&self.key, library.into(), fault))
    }
}

/// The registry also keeps the keys of cards that were taken out, so the device manager is asked.
fn present_devices(class: &GUID) -> Vec<Device> {
    let mut devices = Vec::new();
    let mut device = SP_DEVINFO_DATA { cbSize: size_of::<SP_DEVINFO_DATA>() as u32, ..Default::default() };
    // SAFETY: each buffer is passed with its size, and a set that could not be made fails the calls that take it.
    unsafe {
        let set = SetupDiGetClassDevsW(class, null(), null_mut(), DIGCF_PRESENT);
        for index in 0.. {
            if SetupDiEnumDeviceInfo(set, index, &mut device) == 0 {
                break;
            }
            let (mut name, mut status, mut problem) = ([0u16; 256], 0, 0);
            let (buffer, size) = (name.as_mut_ptr().cast(), size_of_val(&name) as u32);
            if SetupDiGetDeviceRegistryPropertyW(set, &device, SPDRP_DRIVER, null_mut(), buffer, size, null_mut()) != 0
            {
                CM_Get_DevNode_Status(&mut status, &mut problem, device.DevInst, 0);
                devices.push(Device {
                    key: format!(r"{CLASSES}\{}", String::from_utf16_lossy(&name).trim_end_matches('\0')),
                    awaits_restart: status & DN_NEED_RESTART != 0 || problem == CM_PROB_NEED_RESTART,
                });
            }
        }
        SetupDiDestroyDeviceInfoList(set);
    }
    devices
}
