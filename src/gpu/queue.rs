//! Submitting batches. Each batch gets a *serial* number, counting up from 1, and batches finish in that order. So
//! checking whether a batch has run only compares two numbers.

use std::collections::VecDeque;
use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::batch::Batch;
use super::device::Device;
use crate::error::{Error, Result};

/// The semaphores that synchronise a batch with a swapchain image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Semaphores {
    pub wait: vk::Semaphore,
    pub signal: vk::Semaphore,
}

/// The CPU's work for one submission.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Cost {
    /// How many bytes the CPU wrote to memory that the device reads.
    pub bytes_written: u64,
    /// How many Vulkan commands were recorded.
    pub commands: u32,
    /// The time from the start of recording to the submit.
    pub time: Duration,
}

/// A Vulkan queue and its batches. Dropping it waits for all GPU work. So make it the first field of any struct that
/// owns resources which the GPU uses: it is then dropped before them.
pub(crate) struct Queue {
    pub device: Arc<Device>,
    pub raw: vk::Queue,
    pub family: u32,
    /// The submitted batches that are not yet known to have run, oldest first.
    running: VecDeque<Batch>,
    /// Batches that have run, for reuse.
    idle: Vec<Batch>,
    /// The last batch's serial.
    pub submitted: u64,
    pub last_cost: Cost,
    /// Whether the device was lost. After that, no readback can be trusted, even if its fence has signalled.
    lost: bool,
}

impl Queue {
    pub fn new(device: Arc<Device>, family: u32) -> Self {
        // SAFETY: the device was made with one queue of this family.
        let raw = unsafe { device.raw.get_device_queue(family, 0) };
        Self {
            device,
            raw,
            family,
            running: VecDeque::new(),
            idle: Vec::new(),
            submitted: 0,
            last_cost: Cost::default(),
            lost: false,
        }
    }

    /// Converts a Vulkan result. Once the device has been lost, it always returns `DeviceLost`.
    fn check<T>(&mut self, result: ash::prelude::VkResult<T>) -> Result<T> {
        self.lost |= matches!(result, Err(vk::Result::ERROR_DEVICE_LOST));
        if self.lost { Err(Error::DeviceLost) } else { Ok(result?) }
    }

    /// A batch to record into. It never waits.
    pub fn begin(&mut self) -> Result<Batch> {
        self.retire()?;
        let device = &self.device;
        let mut batch = match self.idle.pop() {
            Some(batch) => batch,
            None => Batch::new(device, self.family)?,
        };
        batch.begun = Instant::now();
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: an idle batch's fence has signalled.
        unsafe {
            device
                .raw
                .reset_command_pool(batch.pool.raw, vk::CommandPoolResetFlags::empty())?;
            device.raw.begin_command_buffer(batch.commands, &once)?;
        }
        Ok(batch)
    }

    /// Submits a batch, which may wait for one semaphore and signal another, and returns its serial.
    pub fn submit(&mut self, mut batch: Batch, semaphores: Option<Semaphores>) -> Result<u64> {
        self.last_cost = Cost {
            bytes_written: batch.bytes_written,
            commands: batch.command_count.get(),
            time: batch.begun.elapsed(),
        };
        let commands = [batch.commands];
        let stages = [vk::PipelineStageFlags::ALL_COMMANDS];
        let mut info = vk::SubmitInfo::default().command_buffers(&commands);
        if let Some(Semaphores { wait, signal }) = &semaphores {
            info = info
                .wait_semaphores(slice::from_ref(wait))
                .wait_dst_stage_mask(&stages)
                .signal_semaphores(slice::from_ref(signal));
        }
        let device = &self.device.raw;
        // SAFETY: the batch is recording outside a pass, and its fence is not in use.
        let result = unsafe {
            device
                .end_command_buffer(batch.commands)
                .and_then(|()| device.reset_fences(&[batch.fence.raw]))
                .and_then(|()| device.queue_submit(self.raw, &[info], batch.fence.raw))
        };
        self.check(result)?;
        self.submitted += 1;
        batch.serial = self.submitted;
        self.running.push_back(batch);
        Ok(self.submitted)
    }

    /// Submits a batch and waits for it, which frees the batch's memory. Replaces `batch` with a fresh one.
    pub fn flush(&mut self, batch: &mut Batch) -> Result<()> {
        let recorded = std::mem::replace(batch, self.begin()?);
        let serial = self.submit(recorded, None)?;
        self.wait(serial)
    }

    /// The serial up to which all batches have run. It never waits.
    pub fn done(&mut self) -> Result<u64> {
        self.retire()?;
        Ok(self.known_done())
    }

    /// The serial up to which all batches had run when the fences were last checked. It does not check them again.
    pub fn known_done(&self) -> u64 {
        self.running.front().map_or(self.submitted, |oldest| oldest.serial - 1)
    }

    /// Waits until all batches up to a serial have run.
    pub fn wait(&mut self, serial: u64) -> Result<()> {
        let fences: Vec<_> = self
            .running
            .iter()
            .filter(|batch| batch.serial <= serial)
            .map(|batch| batch.fence.raw)
            .collect();
        if !fences.is_empty() {
            // SAFETY: each fence was submitted.
            let result = unsafe { self.device.raw.wait_for_fences(&fences, true, u64::MAX) };
            // Even if the wait failed, the caller goes on to free the batches' resources, so the device must be idle.
            self.check(result).inspect_err(|_| self.device.drain())?;
        }
        self.retire()
    }

    /// Releases the resources of the batches that have run, and moves those batches to the idle list.
    fn retire(&mut self) -> Result<()> {
        while self.has_oldest_run()?
            && let Some(mut batch) = self.running.pop_front()
        {
            batch.release();
            self.idle.push(batch);
        }
        Ok(())
    }

    fn has_oldest_run(&mut self) -> Result<bool> {
        let status = match self.running.front() {
            // SAFETY: the fence was submitted.
            Some(oldest) => unsafe { self.device.raw.get_fence_status(oldest.fence.raw) },
            None => Ok(false),
        };
        self.check(status)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.drain();
    }
}
