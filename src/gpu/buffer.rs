//! Buffers. A buffer's usage flags follow from the kind of memory that it is in, so a caller gives only its [`Memory`].

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::device::{Block, Device, Tiling};
use super::handle::Owned;
use crate::error::{Result, ensure};

/// The minimum alignment of a buffer. Mapped memory is read as slices of vectors, which need it.
const MIN_ALIGNMENT: u64 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    Device,
    /// Mapped and coherent, for the CPU to write and shaders to read. With resizable BAR this is video memory.
    Upload,
    /// Mapped and coherent system memory, as the source of a copy to the device.
    Staging,
    /// Mapped, coherent and cached, for the CPU to read.
    Download,
}

pub(crate) struct Buffer {
    handle: Owned<vk::Buffer>,
    block: Block,
    pub size: u64,
}

impl Buffer {
    pub fn new(device: &Arc<Device>, size: u64, memory: Memory) -> Result<Self> {
        ensure!(
            size <= device.max_buffer_size,
            "it needs a buffer of {} MiB, and the device allows {} MiB: use a smaller image or scene",
            size.div_ceil(1 << 20),
            device.max_buffer_size >> 20
        );
        let drawable = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let copyable = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (usage, location) = match memory {
            Memory::Device => (drawable | copyable | Usage::INDIRECT_BUFFER, MemoryLocation::GpuOnly),
            Memory::Upload => (drawable | Usage::TRANSFER_SRC, MemoryLocation::CpuToGpu),
            // The allocator's `GpuToCpu` asks for cached memory, and so gets system memory.
            Memory::Staging => (Usage::TRANSFER_SRC, MemoryLocation::GpuToCpu),
            Memory::Download => (Usage::TRANSFER_DST, MemoryLocation::GpuToCpu),
        };
        let handle = Owned::new(device, &vk::BufferCreateInfo::default().size(size).usage(usage))?;
        // SAFETY: the buffer is new, and the block meets its requirements.
        unsafe {
            let needs = device.raw.get_buffer_memory_requirements(handle.raw);
            let needs = needs.alignment(needs.alignment.max(MIN_ALIGNMENT));
            let block = device.allocate(needs, location, Tiling::Linear)?;
            device
                .raw
                .bind_buffer_memory(handle.raw, block.raw.memory(), block.raw.offset())?;
            Ok(Self { handle, block, size })
        }
    }

    #[inline]
    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw
    }

    /// The first `count` values of a mapped buffer that the GPU is not writing.
    #[inline]
    pub fn read<T: bytemuck::Pod>(&self, count: usize) -> &[T] {
        let bytes = self.block.raw.mapped_slice().unwrap_or_default();
        bytemuck::cast_slice(&bytes[..count * size_of::<T>()])
    }

    /// The bytes of a mapped buffer, for writing where the GPU is not reading.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.block.raw.mapped_slice_mut().unwrap_or_default()
    }
}
