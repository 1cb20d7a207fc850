//! The plain ash that any renderer has: a Vulkan 1.1 device, images, buffers, classic render passes and pipelines.
//! Nothing here knows of picking.

// Every call follows Vulkan's usual rules, and all that is made lives until the `Gpu` is dropped.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use truepick::ash::{self, ext, khr, vk};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

pub struct Gpu {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub commands: vk::CommandBuffer,
    pub layout: vk::PipelineLayout,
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

#[derive(Clone, Copy)]
pub struct Pass {
    pub raw: vk::RenderPass,
    pub colors: usize,
    pub samples: vk::SampleCountFlags,
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    heard: *mut c_void,
) -> vk::Bool32 {
    let (message, heard) = unsafe { ((*data).message_as_c_str(), &*heard.cast::<Mutex<Vec<String>>>()) };
    heard
        .lock()
        .into_iter()
        .for_each(|mut heard| heard.extend(message.map(|text| text.to_string_lossy().into())));
    vk::FALSE
}

/// One entry point of a module as SPIR-V, with Y as the shader wrote it.
pub fn spirv(module: &naga::Module, stage: naga::ShaderStage, name: &str) -> Result<Vec<u32>> {
    use naga::back::spv;
    let info =
        naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::IMMEDIATES).validate(module)?;
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        ..Default::default()
    };
    Ok(spv::write_vec(
        module,
        &info,
        &options,
        Some(&spv::PipelineOptions {
            shader_stage: stage,
            entry_point: name.into(),
        }),
    )?)
}

/// Makes a handle, and has it destroyed with the `Gpu`.
macro_rules! make {
    ($gpu:expr, $create:ident, $destroy:ident, $info:expr) => {{
        let handle = unsafe { $gpu.device.$create(&$info, None) }?;
        $gpu.cleanups
            .push(Box::new(move |device| unsafe { device.$destroy(handle, None) }));
        handle
    }};
}

impl Gpu {
    /// With `surface_extensions` it can present. With `heard`, the validation layer's messages go there.
    pub fn new(surface_extensions: &[*const c_char], heard: Option<&'static Mutex<Vec<String>>>) -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }
            .map_err(|_| "install a Vulkan driver (apt install libvulkan1 mesa-vulkan-drivers)")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let (mut info, mut extensions) = (
            vk::InstanceCreateInfo::default().application_info(&application),
            surface_extensions.to_vec(),
        );
        let (layers, checks) = (
            [c"VK_LAYER_KHRONOS_validation".as_ptr()],
            [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION],
        );
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if heard.is_some() {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        if cfg!(target_os = "macos") {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let instance = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let instance =
            instance.map_err(|code| format!("{code}: apt install mesa-vulkan-drivers vulkan-validationlayers"))?;
        let listen = |heard: &'static Mutex<Vec<String>>| {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE);
            let info = info
                .pfn_user_callback(Some(hear))
                .user_data(std::ptr::from_ref(heard).cast_mut().cast());
            unsafe { ext::debug_utils::Instance::new(&entry, &instance).create_debug_utils_messenger(&info, None) }
        };
        let messenger = heard.map(listen).transpose()?;
        let physical = *unsafe { instance.enumerate_physical_devices() }?
            .first()
            .ok_or("there is no Vulkan device")?;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let family = families
            .iter()
            .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or("it can't draw")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let wanted = [
            (!surface_extensions.is_empty(), khr::swapchain::NAME),
            (cfg!(target_os = "macos"), khr::portability_subset::NAME),
        ];
        let extensions: Vec<_> = wanted
            .iter()
            .filter(|(is_wanted, _)| *is_wanted)
            .map(|(_, name)| name.as_ptr())
            .collect();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        let (queue, (commands, layout, fence)) = (unsafe { device.get_device_queue(family, 0) }, Default::default());
        let mut gpu = Self {
            entry,
            instance,
            physical,
            device,
            queue,
            commands,
            layout,
            fence,
            messenger,
            cleanups: Vec::new(),
        };

        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(make!(
            gpu,
            create_command_pool,
            destroy_command_pool,
            info
        ));
        gpu.commands = unsafe { gpu.device.allocate_command_buffers(&info.command_buffer_count(1)) }?[0];
        gpu.fence = make!(
            gpu,
            create_fence,
            destroy_fence,
            vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED)
        );
        let constants = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: 128,
        }];
        gpu.layout = make!(
            gpu,
            create_pipeline_layout,
            destroy_pipeline_layout,
            vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants)
        );
        Ok(gpu)
    }

    fn memory(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let kinds = unsafe { self.instance.get_physical_device_memory_properties(self.physical) }.memory_types;
        let kind = (0..32).find(|&kind| {
            needs.memory_type_bits >> kind & 1 == 1 && kinds[kind as usize].property_flags.contains(flags)
        });
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(kind.ok_or("no memory fits")?);
        Ok(make!(self, allocate_memory, free_memory, info))
    }

    pub fn buffer(&mut self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<vk::Buffer> {
        let buffer = make!(
            self,
            create_buffer,
            destroy_buffer,
            vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage)
        );
        let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(unsafe { self.device.get_buffer_memory_requirements(buffer) }, mapped)?;
        unsafe {
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            self.device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?
                .copy_from(bytes.as_ptr().cast(), bytes.len());
        }
        Ok(buffer)
    }

    pub fn image(
        &mut self,
        [width, height]: [u32; 2],
        format: vk::Format,
        samples: vk::SampleCountFlags,
    ) -> Result<Image> {
        use vk::{ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};
        let (usage, aspect, layout) = match format {
            vk::Format::D32_SFLOAT | vk::Format::D16_UNORM => (
                Usage::DEPTH_STENCIL_ATTACHMENT,
                Aspect::DEPTH,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => (
                Usage::DEPTH_STENCIL_ATTACHMENT,
                Aspect::DEPTH | Aspect::STENCIL,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            _ => (Usage::COLOR_ATTACHMENT, Aspect::COLOR, Layout::COLOR_ATTACHMENT_OPTIMAL),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            });
        let raw = make!(
            self,
            create_image,
            destroy_image,
            info.mip_levels(1)
                .array_layers(1)
                .samples(samples)
                .usage(usage | Usage::TRANSFER_SRC)
        );
        let memory = self.memory(
            unsafe { self.device.get_image_memory_requirements(raw) },
            vk::MemoryPropertyFlags::DEVICE_LOCAL,
        )?;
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
        Ok(Image {
            raw,
            view: make!(self, create_image_view, destroy_image_view, info),
            format,
            samples,
            layout,
        })
    }

    /// A pass that clears these images, of which the last is depth.
    pub fn pass(&mut self, [width, height]: [u32; 2], images: &[Image]) -> Result<(Pass, vk::Framebuffer)> {
        let describe = |it: &Image| {
            let cleared = vk::AttachmentDescription::default()
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE);
            cleared.format(it.format).samples(it.samples).final_layout(it.layout)
        };
        let (attachments, views): (Vec<_>, Vec<_>) = images.iter().map(|it| (describe(it), it.view)).unzip();
        let uses: Vec<_> = (0..)
            .zip(images)
            .map(|(attachment, it)| vk::AttachmentReference {
                attachment,
                layout: it.layout,
            })
            .collect();
        let (depth, colors) = uses.split_last().ok_or("a pass needs images")?;
        let subpasses = [vk::SubpassDescription::default()
            .color_attachments(colors)
            .depth_stencil_attachment(depth)];
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses);
        let raw = make!(self, create_render_pass, destroy_render_pass, info);
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(raw)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        Ok((
            Pass {
                raw,
                colors: colors.len(),
                samples: images[0].samples,
            },
            make!(self, create_framebuffer, destroy_framebuffer, info),
        ))
    }

    /// A pipeline for vertices of two `vec3`s. Each stage is its SPIR-V and its entry point.
    pub fn pipeline(
        &mut self,
        pass: Pass,
        stages: [(&[u32], &std::ffi::CStr); 2],
        nearer: vk::CompareOp,
    ) -> Result<vk::Pipeline> {
        let mut modules = Vec::new();
        for ((code, name), stage) in stages
            .into_iter()
            .zip([vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT])
        {
            let module = make!(
                self,
                create_shader_module,
                destroy_shader_module,
                vk::ShaderModuleCreateInfo::default().code(code)
            );
            modules.push(
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(module)
                    .name(name),
            );
        }
        let bindings = [vk::VertexInputBindingDescription {
            binding: 0,
            stride: 24,
            input_rate: vk::VertexInputRate::VERTEX,
        }];
        let attributes = [0, 1].map(|location| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format: vk::Format::R32G32B32_SFLOAT,
            offset: 12 * location,
        });
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(pass.samples);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(nearer);
        let blends = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            pass.colors
        ];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&modules)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport);
        let info = info
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending);
        let info = info.dynamic_state(&dynamic).layout(self.layout).render_pass(pass.raw);
        let pipeline = unsafe {
            self.device
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        }
        .map_err(|(_, code)| code)?[0];
        self.cleanups.push(Box::new(move |device| unsafe {
            device.destroy_pipeline(pipeline, None)
        }));
        Ok(pipeline)
    }

    /// Waits for the last frame.
    pub fn wait(&self) -> Result<()> {
        Ok(unsafe { self.device.wait_for_fences(&[self.fence], true, u64::MAX) }?)
    }

    pub fn begin(&self) -> Result<()> {
        Ok(unsafe {
            self.device
                .begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())
        }?)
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

    pub fn submit(&self) -> Result<()> {
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            self.device.reset_fences(&[self.fence])?;
            Ok(self.device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                self.fence,
            )?)
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe {
            _ = self.device.device_wait_idle();
            self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(&self.device));
            self.device.destroy_device(None);
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}
