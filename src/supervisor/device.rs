//! A device, as its driver describes it. Any value may be missing.

use std::sync::Arc;

use indexmap::IndexMap;

use super::driver::Driver;
use crate::manifest::parse_version;
use crate::redact::Text;
use crate::report;
use crate::worker::protocol::Place;

pub struct Device {
    pub id: String,
    pub(super) driver: Arc<Driver>,
    pub(super) place: Place,
    pub(super) properties: IndexMap<String, Option<String>>,
}

impl Device {
    pub fn text(&self, property: &str) -> Option<&str> {
        self.properties.get(property)?.as_deref()
    }

    /// A size or a count. Drivers that do not know one give 0.
    pub fn number(&self, property: &str) -> Option<u64> {
        self.text(property)?.parse().ok().filter(|&number| number > 0)
    }

    fn or_unknown(&self, property: &str) -> &str {
        self.text(property).unwrap_or("unknown")
    }

    pub fn name(&self) -> &str {
        self.or_unknown("CL_DEVICE_NAME")
    }

    pub fn platform(&self) -> &str {
        self.or_unknown("CL_PLATFORM_NAME")
    }

    pub fn kind(&self) -> &str {
        self.or_unknown("CL_DEVICE_TYPE").split(' ').find(|kind| *kind != "default").unwrap_or("unknown")
    }

    /// Tells drivers apart.
    pub fn library(&self) -> Option<&std::ffi::OsStr> {
        self.driver.file.get().map(|file| file.as_os_str()).or(self.driver.entry.library.as_deref())
    }

    pub fn is_cpu(&self) -> bool {
        self.kind() == "cpu"
    }

    /// Oclgrind checks every access itself, against the buffer's true size.
    pub fn is_oclgrind(&self) -> bool {
        self.platform() == "Oclgrind"
    }

    pub fn compute_units(&self) -> usize {
        self.number("CL_DEVICE_MAX_COMPUTE_UNITS").unwrap_or(1).min(1 << 16) as usize
    }

    pub fn version(&self) -> Option<(u32, u32)> {
        parse_version(self.text("CL_DEVICE_VERSION")?)
    }

    pub fn has_extension(&self, name: &str) -> Option<bool> {
        Some(self.text("CL_DEVICE_EXTENSIONS")?.split(' ').any(|extension| extension == name))
    }

    /// Whether `--device` with this text selects it.
    pub fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let is_id = text.split_once('.').is_some_and(|(a, b)| [a, b].iter().all(|part| part.parse::<u32>().is_ok()));
        match text.as_str() {
            _ if is_id => text == self.id,
            "cpu" | "gpu" | "accelerator" | "custom" => text == self.kind(),
            _ => [self.name(), self.platform()].iter().any(|name| name.to_lowercase().contains(&text)),
        }
    }

    /// With nothing wanted, every device is.
    pub fn is_among(&self, wanted: &[String]) -> bool {
        wanted.is_empty() || wanted.iter().any(|text| self.matches(text))
    }

    pub fn report(&self) -> report::Device {
        let property = |(name, value): (_, &Option<String>)| {
            (Text::new(name), Text::new(value.as_deref().unwrap_or("unavailable")))
        };
        report::Device {
            id: Text::new(&self.id),
            name: Text::new(self.name()),
            platform: Text::new(self.platform()),
            driver_version: Text::new(self.or_unknown("CL_DRIVER_VERSION")),
            kind: Text::new(self.kind()),
            driver: Text::new(self.driver.name()),
            properties: self.properties.iter().map(property).collect(),
            log: None,
        }
    }
}
