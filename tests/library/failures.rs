use truepick::ash::vk::Result as Code;
use truepick::{Error, Picker, Scene, Style, Verdict};

use crate::support::device::{Messages, picker};
use crate::support::faults::alone;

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
