//! Submission. A batch is a command buffer with the memory that it reads and the objects that wait for it to end.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use super::{Binding, Bindings, Buffer, Device, Memory, Owned};
use crate::error::{Error, Result};

const SCRATCH: u64 = 1 << 20;
/// The size of a uniform block, and more than any device's alignment of one.
const UNIFORM: u64 = 512;

/// A whole buffer as a uniform block at a dynamic offset, and as storage.
pub(crate) fn buffer_bindings(device: &Arc<Device>, buffer: &Buffer) -> Result<Bindings> {
    let range = buffer.size.min(device.limits.max_storage_buffer_range.into());
    Bindings::new(
        device,
        &[
            Binding::Uniform(buffer.raw(), UNIFORM),
            Binding::Storage(buffer.raw(), range),
        ],
    )
}

/// A place in a buffer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub buffer: vk::Buffer,
    /// The buffer's [`buffer_bindings`].
    pub bindings: vk::DescriptorSet,
    pub offset: u64,
}

pub(crate) struct Batch {
    pub device: Arc<Device>,
    pub commands: vk::CommandBuffer,
    /// Counts up from 1 in the order of submission.
    serial: u64,
    pool: Owned<vk::CommandPool>,
    /// Reset only just before a submit, so that a failed recording never leaves one that is waited for in vain.
    fence: Owned<vk::Fence>,
    scratch: Vec<(Bindings, Buffer)>,
    used: u64,
    kept: Vec<Box<dyn Any + Send>>,
}

impl Batch {
    /// Copies values to memory that this batch's commands can read.
    pub fn write<T: bytemuck::NoUninit>(&mut self, values: &[T]) -> Result<Span> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let size = (bytes.len() as u64).max(1).next_multiple_of(UNIFORM);
        if self
            .scratch
            .last()
            .is_none_or(|(_, buffer)| self.used + size > buffer.size)
        {
            let buffer = Buffer::new(
                &self.device,
                size.max(SCRATCH << self.scratch.len().min(3)),
                Memory::Upload,
            )?;
            self.scratch.push((buffer_bindings(&self.device, &buffer)?, buffer));
            self.used = 0;
        }
        let (last, offset) = (self.scratch.len() - 1, self.used);
        let (bindings, buffer) = &mut self.scratch[last];
        buffer.bytes_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        self.used += size;
        Ok(Span {
            buffer: buffer.raw(),
            bindings: bindings.raw,
            offset,
        })
    }

    /// Records a copy of these bytes into a buffer.
    pub fn upload(&mut self, bytes: &[u8], to: Span) -> Result<()> {
        let from = self.write(bytes)?;
        let region = vk::BufferCopy {
            src_offset: from.offset,
            dst_offset: to.offset,
            size: bytes.len() as u64,
        };
        // SAFETY: a batch is recording, and the caller owns that range of the buffer.
        unsafe {
            self.device
                .raw
                .cmd_copy_buffer(self.commands, from.buffer, to.buffer, &[region])
        };
        Ok(())
    }

    /// Drops something once this batch, and so every earlier one, has run.
    pub fn keep(&mut self, thing: impl Any + Send) {
        self.kept.push(Box::new(thing));
    }
}

impl Drop for Batch {
    /// Only a failure or the end of the queue drops a batch. What it keeps may still be in use by earlier ones.
    fn drop(&mut self) {
        self.device.drain();
    }
}

/// Dropping it waits for all work, so it is the first field of whatever owns things that the GPU uses.
pub(crate) struct Queue {
    pub device: Arc<Device>,
    pub raw: vk::Queue,
    pub family: u32,
    running: VecDeque<Batch>,
    idle: Vec<Batch>,
    /// The last batch's serial.
    pub submitted: u64,
    /// After a loss, what is read back can't be trusted, even if a fence says that it is done.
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
            lost: false,
        }
    }

    fn check<T>(&mut self, result: ash::prelude::VkResult<T>) -> Result<T> {
        self.lost |= matches!(result, Err(vk::Result::ERROR_DEVICE_LOST));
        if self.lost { Err(Error::DeviceLost) } else { Ok(result?) }
    }

    /// A batch to record into. It never waits.
    pub fn begin(&mut self) -> Result<Batch> {
        self.retire()?;
        let device = &self.device;
        let batch = match self.idle.pop() {
            Some(batch) => batch,
            None => {
                let pool: Owned<vk::CommandPool> = Owned::new(
                    device,
                    &vk::CommandPoolCreateInfo::default().queue_family_index(self.family),
                )?;
                let info = vk::CommandBufferAllocateInfo::default()
                    .command_pool(pool.raw)
                    .command_buffer_count(1);
                // SAFETY: the pool is new.
                let commands = unsafe { device.raw.allocate_command_buffers(&info) }?[0];
                let fence = Owned::new(device, &vk::FenceCreateInfo::default())?;
                Batch {
                    device: device.clone(),
                    commands,
                    serial: 0,
                    pool,
                    fence,
                    scratch: Vec::new(),
                    used: 0,
                    kept: Vec::new(),
                }
            }
        };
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
    pub fn submit(&mut self, mut batch: Batch, semaphores: Option<[vk::Semaphore; 2]>) -> Result<u64> {
        let (commands, stages) = ([batch.commands], [vk::PipelineStageFlags::ALL_COMMANDS]);
        let mut info = vk::SubmitInfo::default().command_buffers(&commands);
        if let Some(pair) = &semaphores {
            info = info
                .wait_semaphores(&pair[..1])
                .wait_dst_stage_mask(&stages)
                .signal_semaphores(&pair[1..]);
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

    /// The serial up to which all batches have run. It never waits.
    pub fn done(&mut self) -> Result<u64> {
        self.retire().map(|()| self.known_done())
    }

    /// The same as it was last seen.
    pub fn known_done(&self) -> u64 {
        self.running.front().map_or(self.submitted, |oldest| oldest.serial - 1)
    }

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
            // The caller goes on to free what it waited for.
            self.check(result).inspect_err(|_| self.device.drain())?;
        }
        self.retire()
    }

    fn retire(&mut self) -> Result<()> {
        loop {
            // SAFETY: the fence was submitted.
            let status = self.running.front().map_or(Ok(false), |oldest| unsafe {
                self.device.raw.get_fence_status(oldest.fence.raw)
            });
            let done = self.check(status)?;
            let Some(mut batch) = self.running.pop_front_if(|_| done) else {
                return Ok(());
            };
            batch.kept.clear();
            batch.scratch.retain(|(_, buffer)| buffer.size == SCRATCH);
            batch.used = 0;
            self.idle.push(batch);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.drain();
    }
}
