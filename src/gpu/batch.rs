//! A *batch* is a command buffer, with the memory that it reads and the objects that must live until it has run.
//!
//! A batch's data is appended to mapped *scratch* buffers, which are released all at once when the batch has run.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use super::bindings::{Binding, Bindings};
use super::buffer::{Buffer, Memory};
use super::device::Device;
use super::handle::Owned;
use crate::error::Result;

/// The size of the first scratch buffer, which is the only one kept when a batch is reused. The size doubles for each
/// of the next `SCRATCH_DOUBLINGS` buffers.
const SCRATCH: u64 = 1 << 20;
const SCRATCH_DOUBLINGS: usize = 3;
/// The minimum size of a staging buffer. Several small copies share one.
const STAGING: u64 = 1 << 20;
/// The size of a uniform block. It also exceeds every device's required alignment for a uniform buffer offset.
const UNIFORM: u64 = 512;

/// Makes a descriptor set that binds a buffer twice: as a uniform block at a dynamic offset, and whole as a storage
/// buffer.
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

/// A buffer and a byte offset into it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub buffer: vk::Buffer,
    /// The buffer's [`buffer_bindings`].
    pub bindings: vk::DescriptorSet,
    pub offset: u64,
}

struct Scratch {
    bindings: Bindings,
    buffer: Buffer,
}

pub(crate) struct Batch {
    pub device: Arc<Device>,
    pub(super) commands: vk::CommandBuffer,
    /// When recording began. The next two fields count the commands recorded and the bytes written since then.
    pub(super) begun: Instant,
    pub(super) command_count: Cell<u32>,
    pub(super) bytes_written: u64,
    /// The batch's number in the order of submission, counting from 1.
    pub(super) serial: u64,
    pub(super) pool: Owned<vk::CommandPool>,
    /// Reset only just before a submit. So a failed recording never leaves an unsignalled fence that someone waits on
    /// forever.
    pub(super) fence: Owned<vk::Fence>,
    scratch: Vec<Scratch>,
    /// How many bytes of the last scratch buffer are taken.
    used: u64,
    /// The staging buffer that is being filled, and how many of its bytes are taken.
    staging: Option<Buffer>,
    staged: u64,
    kept: Vec<Box<dyn Any + Send>>,
}

impl Batch {
    pub(super) fn new(device: &Arc<Device>, family: u32) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let pool: Owned<vk::CommandPool> = Owned::new(device, &info)?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool.raw)
            .command_buffer_count(1);
        // SAFETY: the pool is new.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }?[0];
        let fence = Owned::new(device, &vk::FenceCreateInfo::default())?;
        Ok(Self {
            device: device.clone(),
            commands,
            begun: Instant::now(),
            command_count: Cell::new(0),
            bytes_written: 0,
            serial: 0,
            pool,
            fence,
            scratch: Vec::new(),
            used: 0,
            staging: None,
            staged: 0,
            kept: Vec::new(),
        })
    }

    /// Frees the resources that the batch's commands needed. Call it once they have run.
    pub(super) fn release(&mut self) {
        self.kept.clear();
        self.scratch.retain(|scratch| scratch.buffer.size == SCRATCH);
        self.used = 0;
        self.staging.take_if(|buffer| buffer.size > STAGING);
        self.staged = 0;
        self.command_count.set(0);
        self.bytes_written = 0;
    }

    /// Returns the command buffer, and counts one command. Call it once for each command that is recorded.
    pub fn command(&self) -> vk::CommandBuffer {
        self.command_count.update(|count| count + 1);
        self.commands
    }

    /// Copies values to memory that this batch's commands can read.
    pub fn write<T: bytemuck::NoUninit>(&mut self, values: &[T]) -> Result<Span> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let size = (bytes.len() as u64).max(1).next_multiple_of(UNIFORM);
        let has_room = self
            .scratch
            .last()
            .is_some_and(|last| self.used + size <= last.buffer.size);
        if !has_room {
            self.add_scratch(size)?;
        }
        let offset = self.used;
        let last = self.scratch.len() - 1;
        let Scratch { bindings, buffer } = &mut self.scratch[last];
        buffer.bytes_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        self.used += size;
        self.bytes_written += bytes.len() as u64;
        Ok(Span {
            buffer: buffer.raw(),
            bindings: bindings.raw,
            offset,
        })
    }

    fn add_scratch(&mut self, least_size: u64) -> Result<()> {
        let usual_size = SCRATCH << self.scratch.len().min(SCRATCH_DOUBLINGS);
        let buffer = Buffer::new(&self.device, least_size.max(usual_size), Memory::Upload)?;
        let bindings = buffer_bindings(&self.device, &buffer)?;
        self.scratch.push(Scratch { bindings, buffer });
        self.used = 0;
        Ok(())
    }

    /// Copies bytes to a staging buffer in system memory, as the source of a transfer. A whole scene and its textures
    /// can pass through here in one batch, so using scratch buffers would double the video memory that they need. The
    /// returned span has no descriptor set.
    pub(super) fn stage(&mut self, bytes: &[u8]) -> Result<Span> {
        let size = (bytes.len() as u64).next_multiple_of(UNIFORM);
        if let Some(full) = self.staging.take_if(|buffer| self.staged + size > buffer.size) {
            self.keep(full);
            self.staged = 0;
        }
        let buffer = match &mut self.staging {
            Some(buffer) => buffer,
            empty => empty.insert(Buffer::new(&self.device, size.max(STAGING), Memory::Staging)?),
        };
        let offset = self.staged;
        buffer.bytes_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        self.staged += size;
        self.bytes_written += bytes.len() as u64;
        Ok(Span {
            buffer: buffer.raw(),
            offset,
            ..Span::default()
        })
    }

    /// Records a copy of these bytes into a buffer.
    pub fn upload(&mut self, bytes: &[u8], to: Span) -> Result<()> {
        let from = self.stage(bytes)?;
        let region = vk::BufferCopy {
            src_offset: from.offset,
            dst_offset: to.offset,
            size: bytes.len() as u64,
        };
        self.copy(from.buffer, to.buffer, &[region]);
        Ok(())
    }

    /// Records copies from one buffer to another.
    pub fn copy(&self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]) {
        // SAFETY: a batch is recording, and the caller owns those ranges of the buffers.
        unsafe { self.device.raw.cmd_copy_buffer(self.command(), from, to, regions) };
    }

    /// Records a command that fills the first `bytes` bytes of a device buffer with zeros.
    pub fn clear(&self, buffer: &Buffer, bytes: u64) {
        // SAFETY: a batch is recording, and each caller sizes the buffer.
        unsafe {
            self.device
                .raw
                .cmd_fill_buffer(self.command(), buffer.raw(), 0, bytes, 0)
        };
    }

    /// Returns the buffer in `place`, after replacing it with a new one if it is missing or smaller than `bytes`.
    pub fn room<'a>(&mut self, place: &'a mut Option<Buffer>, bytes: u64, memory: Memory) -> Result<&'a Buffer> {
        if let Some(too_small) = place.take_if(|buffer| buffer.size < bytes) {
            self.keep(too_small);
        }
        match place {
            Some(buffer) => Ok(buffer),
            None => Ok(place.insert(Buffer::new(&self.device, bytes, memory)?)),
        }
    }

    /// Keeps `thing` alive until this batch, and therefore every earlier one, has run.
    pub fn keep(&mut self, thing: impl Any + Send) {
        self.kept.push(Box::new(thing));
    }
}

impl Drop for Batch {
    /// Waits for the device to be idle, because earlier batches may still be using what this one keeps alive. A batch
    /// is dropped only after a failure, or together with its queue.
    fn drop(&mut self) {
        self.device.drain();
    }
}
