//! Work on a stream with every core, keeping its order.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};
use std::thread;

use anyhow::Result;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Maps `batches` on `threads` threads and hands the results to `sink` in their order.
///
/// `worker` is called once on each thread, so what it returns can keep scratch space. A result
/// reaches `sink` without waiting for later input, and only a few batches are in memory at once.
pub fn map_in_order<Batch, Output: Send, Work: FnMut(Batch) -> Result<Output>>(
    threads: usize,
    batches: impl Iterator<Item = Result<Batch>> + Send,
    worker: impl Fn() -> Work + Sync,
    sink: impl FnMut(Output) -> Result<()> + Send,
) -> Result<()> {
    let batches = Mutex::new(batches.fuse().enumerate());
    let outlet = Mutex::new(Outlet { sink, waiting: BTreeMap::new(), due: 0, outcome: Ok(()), stopped: false });
    let drained = Condvar::new();
    let run = || {
        let _stop_on_panic = OnPanic(|| {
            outlet.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).stopped = true;
            drained.notify_all();
        });
        let mut work = worker();
        loop {
            let Some((place, batch)) = batches.lock().unwrap().next() else { return };
            let output = batch.and_then(&mut work);
            let mut outlet = outlet.lock().unwrap();
            outlet.take(place, output);
            drained.notify_all();
            let too_far_ahead = |outlet: &mut Outlet<_, _>| !outlet.stopped && place >= outlet.due + 2 * threads;
            if drained.wait_while(outlet, too_far_ahead).unwrap().stopped {
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(run);
        }
        run();
    });
    outlet.into_inner().unwrap().outcome
}

/// Does `work` on every job, with every core.
pub fn map_all<Job, Output: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    map_in_order(
        cores(),
        jobs.map(Ok),
        || &work,
        |output| {
            outputs.push(output);
            Ok(())
        },
    )?;
    Ok(outputs)
}

struct Outlet<Output, Sink> {
    sink: Sink,
    waiting: BTreeMap<usize, Result<Output>>,
    due: usize,
    outcome: Result<()>,
    stopped: bool,
}

impl<Output, Sink: FnMut(Output) -> Result<()>> Outlet<Output, Sink> {
    fn take(&mut self, place: usize, output: Result<Output>) {
        self.waiting.insert(place, output);
        while !self.stopped
            && let Some(output) = self.waiting.remove(&self.due)
        {
            self.outcome = output.and_then(&mut self.sink);
            self.stopped = self.outcome.is_err();
            self.due += 1;
        }
    }
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_ends_the_stream() {
        let mut seen = Vec::new();
        let worker = || {
            |number: u64| {
                thread::sleep(std::time::Duration::from_micros(number % 7 * 50));
                anyhow::ensure!(number < 200, "too large");
                Ok(number)
            }
        };
        let outcome = map_in_order(4, (0..).map(Ok), worker, |number| {
            seen.push(number);
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().to_string(), "too large");
        assert_eq!(seen, Vec::from_iter(0..200));
    }
}
