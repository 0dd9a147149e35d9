//! MPI-IO. Each call that moves data makes its four choices through an [`Asked`].

mod errors;
mod explicit;
mod individual;
mod manage;
mod shared;
mod view;

use std::rc::Rc;

use crate::c::prelude::*;
use crate::objects::request::{Activity, Operation};
use crate::services::file::{Access, Direction, File, Memory, Position, Representation};

/// A read or a write that is being described. Unless told otherwise it is independent, and starts
/// at the individual pointer.
struct Asked<'call> {
    call: &'call Call<'call>,
    file: Rc<File>,
    direction: Direction,
    memory: Result<Memory>,
    position: Position,
    is_collective: bool,
}

impl Call<'_> {
    fn read(
        &self,
        fh: MPI_File,
        buf: Out<c_void>,
        count: impl Integer,
        datatype: MPI_Datatype,
    ) -> Result<Asked<'_>> {
        Ok(Asked { direction: Direction::Read, ..self.write(fh, buf.into(), count, datatype)? })
    }

    fn write(
        &self,
        fh: MPI_File,
        buf: In<c_void>,
        count: impl Integer,
        datatype: MPI_Datatype,
    ) -> Result<Asked<'_>> {
        let file = self.file(fh)?;
        // A rank that only ever does I/O must still answer for the shared pointer.
        self.progress.step()?;
        let memory = self.buffer(buf, count, datatype).and_then(|data| {
            let (count, datatype) =
                if data.is_empty() { (0, MPI_BYTE) } else { (count.wide() as usize, datatype) };
            let datatype = self.committed_type("datatype", datatype)?;
            Ok(Memory { data, address: buf.raw(), count, datatype })
        });
        let (direction, position) = (Direction::Write, Position::Individual);
        Ok(Asked { call: self, file, direction, memory, position, is_collective: false })
    }

    /// The `_end` of the split collective call `name`.
    fn end_split(&self, fh: MPI_File, name: &str, status: Out<MPI_Status>) -> Result {
        let (file, status) = (self.file(fh)?, status.unless_ignored()?);
        file.end_split(name)?.report(status)
    }
}

impl Asked<'_> {
    fn at(self, offset: MPI_Offset) -> Self {
        Asked { position: Position::Explicit(offset), ..self }
    }

    fn shared(self) -> Self {
        Asked { position: Position::Shared, ..self }
    }

    fn together(self) -> Self {
        Asked { is_collective: true, ..self }
    }

    /// The blocking form.
    fn run(self, status: Out<MPI_Status>) -> Result {
        let (call, status) = (self.call, status.unless_ignored());
        let (_, work) = self.work(status.clone().map(drop));
        call.progress.block_on(work)?.report(status?)
    }

    /// The nonblocking form.
    fn start(self, request: Out<MPI_Request>) -> Result {
        let (call, file, request) = (self.call, self.file.clone(), request.cell("request"));
        let is_collective = self.is_collective;
        let (checked, work) = self.work(request.clone().map(drop));
        let activity = match file.view().representation {
            Representation::Registered(_) => Activity::spawn_with_callbacks(&call.progress, work),
            _ => Activity::spawn(&call.progress, work),
        };
        let activity = match activity {
            Activity::Other(task) if !is_collective => Activity::Other(Rc::new(Independent(task))),
            activity => activity,
        };
        checked?;
        request?.set(call.new_request(file, activity)?);
        Ok(())
    }

    /// The split form. It does all of the work now, as the standard allows.
    fn begin(self) -> Result {
        let (call, file) = (self.call, self.file.clone());
        let (checked, work) = self.work(file.require_no_split());
        let completion = call.progress.block_on(work)?;
        checked?;
        file.begin_split(
            call.entry().name().trim_end_matches("_c").trim_end_matches("_begin"),
            completion,
        );
        Ok(())
    }

    /// Whether this rank's arguments are good, and what it must do either way.
    fn work(self, other_checks: Result) -> (Result, impl Future<Output = Completion> + use<>) {
        let Asked { call, file, direction, memory, position, is_collective } = self;
        let access = other_checks.and(memory).and_then(|memory| {
            Access::new(call.process().running_rank()?, file.clone(), direction, position, memory)
        });
        let checked = access.as_ref().map(drop).map_err(Error::clone);
        let work = async move {
            match access {
                _ if is_collective => Access::together(file, direction, position, access).await,
                Ok(access) => access.alone().await,
                Err(error) => Err::<(), _>(error).into(),
            }
        };
        (checked, work)
    }
}

/// Unlike a collective access, this may be given to `MPI_Cancel`. It is always too late.
struct Independent(Rc<dyn Operation>);

impl Operation for Independent {
    fn is_complete(&self) -> bool {
        self.0.is_complete()
    }

    fn completion(&self) -> Completion {
        self.0.completion()
    }

    fn cancel(&self) -> Result {
        Ok(())
    }
}
