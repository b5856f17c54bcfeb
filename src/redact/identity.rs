//! Who and where this process is.

use std::env;

const USER_VARIABLES: &[&str] = &["USER", "LOGNAME", "USERNAME", "LNAME", "SUDO_USER", "DOAS_USER"];
const HOME_VARIABLES: &[&str] = &["HOME", "USERPROFILE", "HOMESHARE", "SUDO_HOME"];
const HOST_VARIABLES: &[&str] =
    &["HOSTNAME", "HOST", "COMPUTERNAME", "USERDOMAIN", "USERDNSDOMAIN", "LOGONSERVER", "CLIENTNAME"];

/// The names that would give a machine or its owner away.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub users: Vec<String>,
    pub real_names: Vec<String>,
    pub homes: Vec<String>,
    /// Host and domain names.
    pub hosts: Vec<String>,
}

impl Identity {
    /// Asks both the operating system and the environment: a driver may believe either.
    pub fn of_this_machine() -> Self {
        // In a Windows domain the display name comes from the domain controller, over the network.
        let in_domain = cfg!(windows) && env::var_os("USERDNSDOMAIN").is_some();
        Self {
            users: variables(USER_VARIABLES).chain(whoami::username()).collect(),
            real_names: if in_domain { Vec::new() } else { whoami::realname().into_iter().collect() },
            homes: variables(HOME_VARIABLES).chain(env::home_dir().map(|home| home.display().to_string())).collect(),
            hosts: variables(HOST_VARIABLES).chain(whoami::hostname()).chain(whoami::devicename()).collect(),
        }
    }
}

fn variables(names: &[&str]) -> impl Iterator<Item = String> {
    names.iter().filter_map(env::var_os).map(|value| value.to_string_lossy().into_owned())
}
