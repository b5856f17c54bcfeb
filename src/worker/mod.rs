//! The child process that loads a driver. It builds, launches and returns what came out; it judges nothing.

mod api;
mod channel;
mod codes;
mod context;
mod memory;
mod platforms;
mod program;
mod properties;
pub mod protocol;

use std::ffi::OsString;
use std::io;

use context::Context;
use platforms::Platforms;
use protocol::{Call, Event, Reply, Request};

/// Answers requests until the parent goes. `library` is the one driver that the loader was told of, or with `direct`
/// the one to load without it.
pub fn serve(library: Option<OsString>, direct: bool) -> io::Result<()> {
    let requests = channel::open()?;
    if let Some(library) = library.clone().filter(|_| direct) {
        api::DIRECT.get_or_init(|| library);
    }
    let mut worker = Worker { library, platforms: Platforms::default(), context: None };
    for request in requests {
        channel::allow_callbacks();
        let reply = worker.answer(request);
        crate::os::flush_c_streams();
        channel::send(&Event::Done(reply));
    }
    Ok(())
}

struct Worker {
    library: Option<OsString>,
    platforms: Platforms,
    context: Option<Context>,
}

impl Worker {
    fn answer(&mut self, request: Request) -> api::Result<Reply> {
        match request {
            Request::Avoid(calls) => channel::avoid(calls),
            Request::List => {
                self.platforms = Platforms::list(self.library.as_deref())?;
                return Ok(Reply::Platforms(
                    self.platforms.device_counts(),
                    self.library.as_deref().and_then(api::file_of),
                ));
            }
            Request::DescribePlatform(index) => {
                return Ok(Reply::Properties(properties::of_platform(self.platforms.platform(index)?)));
            }
            Request::DescribeDevice(place) => {
                return Ok(Reply::Properties(properties::of_device(self.platforms.device(place)?)));
            }
            Request::Open(place) => {
                self.context = Some(Context::open(self.platforms.platform(place.0)?, self.platforms.device(place)?)?);
            }
            Request::BuildAhead(builds) => self.context().programs.build_ahead(&builds),
            Request::Build(build) => return self.context().programs.build(&build).map(Reply::Built),
            Request::Launch(launch) => return self.context().launch(&launch).map(Reply::Launched),
            Request::Release => self.context().release(),
            Request::Close => {
                self.context.take().map(Context::close).unwrap_or_default();
                if channel::announce(&Call::new("exit")) {
                    std::process::exit(0);
                }
            }
        }
        Ok(Reply::Ready)
    }

    fn context(&mut self) -> &mut Context {
        self.context.as_mut().expect("the parent opens a device first")
    }
}
