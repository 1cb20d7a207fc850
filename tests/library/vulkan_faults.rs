use truepick::ash::vk::Result as Code;
use truepick::{Error, Node, Options, Picker, Scene, Style, Verdict};

use crate::support::device::{Messages, picker};
use crate::support::faults::alone;
use crate::support::random;

/// The verdicts of a redrawn pick and of one from the retained image, and the picture.
fn work(picker: &mut Picker, scene: &Scene) -> truepick::Result<(Vec<Verdict>, Vec<u8>)> {
    let view = scene.default_camera([96, 54]).view([96, 54])?;
    let first = picker.pick(scene, &view, [48, 35])?;
    let picture = picker.render(scene, &view, &Style::default())?;
    Ok((
        first
            .iter()
            .chain(&picker.pick(scene, &view, [48, 35])?)
            .map(|pick| pick.verdict)
            .collect(),
        picture.rgba,
    ))
}

#[test]
fn whichever_allocation_fails_the_same_picker_then_gives_the_right_answer() {
    let Some(faults) = alone() else { return };
    let scene = Scene::demo();
    let right = work(&mut picker(), &scene).unwrap();
    assert_eq!(right.0, [Verdict::Confirmed; 2]);
    for function in [
        "vkAllocateMemory",
        "vkCreateGraphicsPipelines",
        "vkCreateDescriptorPool",
        "vkQueueSubmit",
    ] {
        for skip in 0.. {
            let mut picker = picker();
            faults.arm(function, Code::ERROR_OUT_OF_DEVICE_MEMORY, skip, 1);
            let first = work(&mut picker, &scene);
            if faults.disarm() {
                assert!(skip > 1, "{function} was hardly called");
                break;
            }
            // The allocator may find room in another kind of memory.
            assert!(
                first == Err(Error::OutOfMemory) || first.as_ref() == Ok(&right),
                "{function} {skip}: {:?}",
                first.err()
            );
            assert!(work(&mut picker, &scene).unwrap() == right, "{function} {skip}");
        }
    }
}

#[test]
fn a_lost_device_answers_nothing_more_and_a_new_picker_works() {
    let Some(faults) = alone() else { return };
    let scene = Scene::demo();
    for (function, skip) in [
        ("vkQueueSubmit", 0),
        ("vkQueueSubmit", 1),
        ("vkWaitForFences", 0),
        ("vkWaitForFences", 1),
    ] {
        let messages = Messages::default();
        let mut lost = Picker::new(messages.options()).unwrap();
        faults.arm(function, Code::ERROR_DEVICE_LOST, skip, 1);
        for _ in 0..2 {
            assert_eq!(
                work(&mut lost, &scene).err(),
                Some(Error::DeviceLost),
                "{function} {skip}"
            );
        }
        drop(lost);
        assert_eq!(work(&mut picker(), &scene).unwrap().0, [Verdict::Confirmed; 2]);
    }
}

#[test]
fn a_host_that_is_out_of_memory_is_not_told_to_install_a_driver() {
    let Some(faults) = alone() else { return };
    for function in ["vkCreateInstance", "vkEnumeratePhysicalDevices"] {
        faults.arm(function, Code::ERROR_OUT_OF_HOST_MEMORY, 0, 1);
        assert_eq!(
            Picker::new(Options::default()).err(),
            Some(Error::OutOfMemory),
            "{function}"
        );
    }
    let mut picker = picker();
    // Twice, since the allocator may try another kind of memory.
    faults.arm("vkAllocateMemory", Code::ERROR_OUT_OF_HOST_MEMORY, 0, 2);
    assert_eq!(work(&mut picker, &Scene::demo()).err(), Some(Error::OutOfMemory));
}

#[test]
fn whichever_allocation_fails_for_a_scene_on_the_device_the_same_picker_then_draws_it() {
    let Some(faults) = alone() else { return };
    let mut scene = Scene::new();
    scene
        .add(
            None,
            Node::default().shape(random::sheet(&mut fastrand::Rng::with_seed(1), 160)),
        )
        .unwrap();
    let view = scene.default_camera([96, 54]).view([96, 54]).unwrap();
    let hits = |picker: &mut Picker| picker.validate(&scene, &view).map(|audit| (audit.hits, audit.disagree));
    let right = hits(&mut picker()).unwrap();
    assert!(matches!(right, (500.., 0)), "{right:?}");
    for function in [
        "vkAllocateMemory",
        "vkCreateComputePipelines",
        "vkCreateDescriptorPool",
        "vkQueueSubmit",
    ] {
        for skip in 0.. {
            let mut picker = picker();
            faults.arm(function, Code::ERROR_OUT_OF_DEVICE_MEMORY, skip, 1);
            let first = hits(&mut picker);
            if faults.disarm() {
                assert!(skip > 0, "{function} was never called");
                break;
            }
            assert!(
                first == Err(Error::OutOfMemory) || first == Ok(right),
                "{function} {skip}"
            );
            assert_eq!(hits(&mut picker), Ok(right), "{function} {skip}");
        }
    }
}
