//! The plain ash that any renderer has: a Vulkan 1.1 device, images, buffers, classic render passes and pipelines.
//! Nothing here knows of picking.
//!
//! A [`Gpu`] has one command buffer and one fence, so a frame is `wait`, `begin`, its commands, and `submit`. It keeps
//! a list of all that it makes, and destroys that in reverse order when it is dropped.

// Every call follows Vulkan's usual rules, and all that is made lives until the `Gpu` is dropped.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use truepick::ash::{self, ext, khr, vk};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Cleanup = Box<dyn FnOnce(&ash::Device)>;
/// The validation layer's messages.
type MessageLog = Mutex<Vec<String>>;

pub const NO_TIMEOUT: u64 = u64::MAX;
/// As many as every Vulkan device has.
const PUSH_CONSTANT_BYTES: u32 = 128;
const VEC3_BYTES: u32 = size_of::<[f32; 3]>() as u32;

pub struct Gpu {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub commands: vk::CommandBuffer,
    /// The layout of every pipeline: push constants for the vertex stage, and nothing else.
    pub layout: vk::PipelineLayout,
    /// Signals when the last frame has finished, and `commands` may be recorded again.
    fence: vk::Fence,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    cleanups: Vec<Cleanup>,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    view: vk::ImageView,
    format: vk::Format,
    samples: vk::SampleCountFlags,
    /// The layout that a pass leaves it in.
    pub layout: vk::ImageLayout,
}

/// A render pass, with what a pipeline must know of it.
#[derive(Clone, Copy)]
pub struct Pass {
    pub raw: vk::RenderPass,
    /// How many colour attachments it has.
    pub colors: usize,
    pub samples: vk::SampleCountFlags,
}

/// Makes a handle, and has it destroyed with the `Gpu`.
macro_rules! make {
    ($gpu:expr, $create:ident, $destroy:ident, $info:expr) => {{
        let handle = unsafe { $gpu.device.$create(&$info, None) }?;
        $gpu.destroy_later(move |device| unsafe { device.$destroy(handle, None) });
        handle
    }};
}

impl Gpu {
    /// With `surface_extensions` it can present. With a `log`, the validation layer is on and its messages go there.
    pub fn new(surface_extensions: &[*const c_char], log: Option<&'static MessageLog>) -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }
            .map_err(|_| "install a Vulkan driver (apt install libvulkan1 mesa-vulkan-drivers)")?;
        let instance = create_instance(&entry, surface_extensions, log)?;
        let messenger = match log {
            Some(log) => Some(create_messenger(&entry, &instance, log)?),
            None => None,
        };
        let all_physical = unsafe { instance.enumerate_physical_devices() }?;
        let physical = *all_physical.first().ok_or("there is no Vulkan device")?;
        let family = graphics_family(&instance, physical)?;
        let device = create_device(&instance, physical, family, surface_extensions)?;
        let queue = unsafe { device.get_device_queue(family, 0) };

        // The null handles are made through the `Gpu`, so that it destroys them.
        let mut gpu = Self {
            entry,
            instance,
            physical,
            device,
            queue,
            commands: vk::CommandBuffer::null(),
            layout: vk::PipelineLayout::null(),
            fence: vk::Fence::null(),
            messenger,
            cleanups: Vec::new(),
        };
        gpu.commands = gpu.command_buffer(family)?;
        gpu.fence = gpu.signalled_fence()?;
        gpu.layout = gpu.pipeline_layout()?;
        Ok(gpu)
    }

    fn destroy_later(&mut self, cleanup: impl FnOnce(&ash::Device) + 'static) {
        self.cleanups.push(Box::new(cleanup));
    }

    fn command_buffer(&mut self, family: u32) -> Result<vk::CommandBuffer> {
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let pool = make!(self, create_command_pool, destroy_command_pool, info);
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .command_buffer_count(1);
        let buffers = unsafe { self.device.allocate_command_buffers(&info) }?;
        Ok(buffers[0])
    }

    /// It starts signalled, so that the first frame has nothing to wait for.
    fn signalled_fence(&mut self) -> Result<vk::Fence> {
        let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        Ok(make!(self, create_fence, destroy_fence, info))
    }

    fn pipeline_layout(&mut self) -> Result<vk::PipelineLayout> {
        let ranges = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: PUSH_CONSTANT_BYTES,
        }];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        Ok(make!(self, create_pipeline_layout, destroy_pipeline_layout, info))
    }

    fn memory(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let memory_type = self.memory_type(needs, flags).ok_or("no memory fits")?;
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(memory_type);
        Ok(make!(self, allocate_memory, free_memory, info))
    }

    fn memory_type(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Option<u32> {
        let properties = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        for (index, memory_type) in properties.memory_types.iter().enumerate() {
            let is_allowed = needs.memory_type_bits & (1 << index) != 0;
            if is_allowed && memory_type.property_flags.contains(flags) {
                return Some(index as u32);
            }
        }
        None
    }

    /// A buffer that holds these bytes.
    pub fn buffer(&mut self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<vk::Buffer> {
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        let buffer = make!(self, create_buffer, destroy_buffer, info);
        let needs = unsafe { self.device.get_buffer_memory_requirements(buffer) };
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(needs, mappable)?;
        unsafe {
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = self
                .device
                .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            mapped.copy_from(bytes.as_ptr().cast(), bytes.len());
        }
        Ok(buffer)
    }

    /// An image to draw into and to copy from. Its format says whether it holds colour or depth.
    pub fn image(
        &mut self,
        [width, height]: [u32; 2],
        format: vk::Format,
        samples: vk::SampleCountFlags,
    ) -> Result<Image> {
        let AttachmentKind { usage, aspect, layout } = AttachmentKind::of(format);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            })
            .mip_levels(1)
            .array_layers(1)
            .samples(samples)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC);
        let raw = make!(self, create_image, destroy_image, info);

        let needs = unsafe { self.device.get_image_memory_requirements(raw) };
        let memory = self.memory(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { self.device.bind_image_memory(raw, memory, 0) }?;

        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(1)
            .layer_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(range);
        let view = make!(self, create_image_view, destroy_image_view, info);
        Ok(Image {
            raw,
            view,
            format,
            samples,
            layout,
        })
    }

    /// A pass that clears these images, of which the last is depth, and a framebuffer of them.
    pub fn pass(&mut self, [width, height]: [u32; 2], images: &[Image]) -> Result<(Pass, vk::Framebuffer)> {
        let pass = self.render_pass(images)?;
        let views: Vec<_> = images.iter().map(|image| image.view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass.raw)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        let framebuffer = make!(self, create_framebuffer, destroy_framebuffer, info);
        Ok((pass, framebuffer))
    }

    fn render_pass(&mut self, images: &[Image]) -> Result<Pass> {
        let mut attachments = Vec::new();
        let mut references = Vec::new();
        for (index, image) in images.iter().enumerate() {
            let attachment = vk::AttachmentDescription::default()
                .format(image.format)
                .samples(image.samples)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
                .final_layout(image.layout);
            attachments.push(attachment);
            references.push(vk::AttachmentReference {
                attachment: index as u32,
                layout: image.layout,
            });
        }
        let (depth, colors) = references.split_last().ok_or("a pass needs images")?;
        let subpasses = [vk::SubpassDescription::default()
            .color_attachments(colors)
            .depth_stencil_attachment(depth)];
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses);
        let raw = make!(self, create_render_pass, destroy_render_pass, info);
        Ok(Pass {
            raw,
            colors: colors.len(),
            samples: images[0].samples,
        })
    }

    /// A pipeline for vertices of two `vec3`s. Each stage is its SPIR-V and its entry point.
    pub fn pipeline(
        &mut self,
        pass: Pass,
        [vertex, fragment]: [(&[u32], &CStr); 2],
        nearer: vk::CompareOp,
    ) -> Result<vk::Pipeline> {
        let stages = [
            self.shader_stage(vk::ShaderStageFlags::VERTEX, vertex)?,
            self.shader_stage(vk::ShaderStageFlags::FRAGMENT, fragment)?,
        ];

        let bindings = [vk::VertexInputBindingDescription {
            binding: 0,
            stride: 2 * VEC3_BYTES,
            input_rate: vk::VertexInputRate::VERTEX,
        }];
        let attributes = [vec3_attribute(0), vec3_attribute(1)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);

        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(pass.samples);

        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(nearer);
        let overwrite =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![overwrite; pass.colors];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .render_pass(pass.raw);
        let created = unsafe {
            self.device
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        let pipelines = created.map_err(|(_, code)| code)?;
        let pipeline = pipelines[0];
        self.destroy_later(move |device| unsafe { device.destroy_pipeline(pipeline, None) });
        Ok(pipeline)
    }

    fn shader_stage<'a>(
        &mut self,
        stage: vk::ShaderStageFlags,
        (code, entry_point): (&[u32], &'a CStr),
    ) -> Result<vk::PipelineShaderStageCreateInfo<'a>> {
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        let module = make!(self, create_shader_module, destroy_shader_module, info);
        Ok(vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(module)
            .name(entry_point))
    }

    /// Waits for the last frame.
    pub fn wait(&self) -> Result<()> {
        unsafe { self.device.wait_for_fences(&[self.fence], true, NO_TIMEOUT) }?;
        Ok(())
    }

    /// Starts to record a frame.
    pub fn begin(&self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default();
        unsafe { self.device.begin_command_buffer(self.commands, &info) }?;
        Ok(())
    }

    /// Begins a pass over a whole image, clearing its colours to zero and its depth to `far`.
    pub fn begin_pass(&self, (pass, framebuffer): (Pass, vk::Framebuffer), [width, height]: [u32; 2], far: f32) {
        let mut clears = vec![vk::ClearValue::default(); pass.colors];
        clears.push(vk::ClearValue {
            depth_stencil: vk::ClearDepthStencilValue { depth: far, stencil: 0 },
        });
        let area = vk::Extent2D { width, height }.into();
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass.raw)
            .framebuffer(framebuffer)
            .render_area(area)
            .clear_values(&clears);
        unsafe {
            self.device
                .cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE);
            self.device.cmd_set_scissor(self.commands, 0, &[area]);
        }
    }

    /// Ends the frame's commands, and hands them to the queue.
    pub fn submit(&self) -> Result<()> {
        let buffers = [self.commands];
        let info = vk::SubmitInfo::default().command_buffers(&buffers);
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            self.device.reset_fences(&[self.fence])?;
            self.device.queue_submit(self.queue, &[info], self.fence)?;
        }
        Ok(())
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        _ = unsafe { self.device.device_wait_idle() };
        while let Some(cleanup) = self.cleanups.pop() {
            cleanup(&self.device);
        }
        unsafe { self.device.destroy_device(None) };
        if let Some(messenger) = self.messenger {
            let debug_utils = ext::debug_utils::Instance::new(&self.entry, &self.instance);
            unsafe { debug_utils.destroy_debug_utils_messenger(messenger, None) };
        }
        unsafe { self.instance.destroy_instance(None) };
    }
}

/// How an image of some format serves as an attachment.
struct AttachmentKind {
    usage: vk::ImageUsageFlags,
    aspect: vk::ImageAspectFlags,
    layout: vk::ImageLayout,
}

impl AttachmentKind {
    fn of(format: vk::Format) -> Self {
        let color = Self {
            usage: vk::ImageUsageFlags::COLOR_ATTACHMENT,
            aspect: vk::ImageAspectFlags::COLOR,
            layout: vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        };
        let depth = Self {
            usage: vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            aspect: vk::ImageAspectFlags::DEPTH,
            layout: vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        };
        match format {
            vk::Format::D32_SFLOAT | vk::Format::D16_UNORM => depth,
            vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => Self {
                aspect: vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
                ..depth
            },
            _ => color,
        }
    }
}

fn vec3_attribute(location: u32) -> vk::VertexInputAttributeDescription {
    vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format: vk::Format::R32G32B32_SFLOAT,
        offset: VEC3_BYTES * location,
    }
}

fn create_instance(
    entry: &ash::Entry,
    surface_extensions: &[*const c_char],
    log: Option<&MessageLog>,
) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let mut extensions = surface_extensions.to_vec();

    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    if log.is_some() {
        extensions.push(ext::debug_utils::NAME.as_ptr());
        extensions.push(ext::validation_features::NAME.as_ptr());
        info = info.enabled_layer_names(&layers).push_next(&mut features);
    }
    // The loader lists MoltenVK only to those who ask for portability drivers.
    if cfg!(target_os = "macos") {
        extensions.push(khr::portability_enumeration::NAME.as_ptr());
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    info = info.enabled_extension_names(&extensions);

    match unsafe { entry.create_instance(&info, None) } {
        Ok(instance) => Ok(instance),
        Err(code) => Err(format!("{code}: apt install mesa-vulkan-drivers vulkan-validationlayers").into()),
    }
}

/// Has the validation layer's warnings and errors added to a log.
fn create_messenger(
    entry: &ash::Entry,
    instance: &ash::Instance,
    log: &'static MessageLog,
) -> Result<vk::DebugUtilsMessengerEXT> {
    use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
    let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
        .pfn_user_callback(Some(log_message))
        .user_data(std::ptr::from_ref(log).cast_mut().cast());
    let debug_utils = ext::debug_utils::Instance::new(entry, instance);
    let messenger = unsafe { debug_utils.create_debug_utils_messenger(&info, None) }?;
    Ok(messenger)
}

unsafe extern "system" fn log_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    user_data: *mut c_void,
) -> vk::Bool32 {
    let message = unsafe { (*data).message_as_c_str() };
    let log = unsafe { &*user_data.cast::<MessageLog>() };
    if let Ok(mut log) = log.lock()
        && let Some(message) = message
    {
        log.push(message.to_string_lossy().into_owned());
    }
    // The call that caused the message goes on.
    vk::FALSE
}

/// The first queue family that can draw.
fn graphics_family(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<u32> {
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
    let index = families
        .iter()
        .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
        .ok_or("it can't draw")?;
    Ok(index as u32)
}

/// A device with one queue. It can make swapchains if the instance can make surfaces.
fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    surface_extensions: &[*const c_char],
) -> Result<ash::Device> {
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(family)
        .queue_priorities(&[1.0])];
    let mut extensions = Vec::new();
    if !surface_extensions.is_empty() {
        extensions.push(khr::swapchain::NAME.as_ptr());
    }
    if cfg!(target_os = "macos") {
        extensions.push(khr::portability_subset::NAME.as_ptr());
    }
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions);
    let device = unsafe { instance.create_device(physical, &info, None) }?;
    Ok(device)
}

/// One entry point of a module as SPIR-V, with Y as the shader wrote it.
pub fn spirv(module: &naga::Module, stage: naga::ShaderStage, name: &str) -> Result<Vec<u32>> {
    let mut validator = Validator::new(ValidationFlags::default(), Capabilities::IMMEDIATES);
    let info = validator.validate(module)?;
    let options = spv::Options {
        // The default flags would flip Y.
        flags: spv::WriterFlags::empty(),
        ..Default::default()
    };
    let entry_point = spv::PipelineOptions {
        shader_stage: stage,
        entry_point: name.into(),
    };
    Ok(spv::write_vec(module, &info, &options, Some(&entry_point))?)
}
