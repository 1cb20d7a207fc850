use truepick::glam::DVec2;
use truepick::{Pick, Pointer, PointerEvent as Event, Reason, Verdict};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, ball, scene_of, view};

const AT: DVec2 = DVec2::ZERO;
const FAR: DVec2 = DVec2::new(9.0, 0.0);

fn pick() -> Pick {
    picker()
        .pick(&scene_of([ball("ball", 1.0, [0.0; 3])]).0, &view(), CENTRE)
        .unwrap()
        .unwrap()
}

/// The events after a press, some input that comes before the pick does, and then the pick.
fn events(pick: Pick, movable: bool, input: impl Fn(&mut Pointer)) -> Vec<Event> {
    let mut pointer = Pointer::new(4.0);
    pointer.press(AT);
    input(&mut pointer);
    assert_eq!([pointer.poll(), pointer.poll()], [Some(Event::Press(AT)), None]);
    pointer.answer(Some(pick), movable);
    std::iter::from_fn(|| pointer.poll()).collect()
}

#[test]
fn a_press_is_a_click_below_the_threshold_and_a_drag_from_the_press_beyond_it() {
    let pick = pick();
    assert_eq!(
        events(pick, true, |pointer| pointer.release([3.9, 0.0])),
        [Event::Click(AT, Some(pick))]
    );
    assert_eq!(
        events(pick, true, |pointer| pointer.release(FAR)),
        [Event::DragStart(AT, pick), Event::DragMove(FAR), Event::DragEnd(FAR)]
    );
    let cancelled = events(pick, true, |pointer| {
        _ = (pointer.move_to(FAR), pointer.cancel(), pointer.release(FAR))
    });
    assert_eq!(
        cancelled,
        [Event::DragStart(AT, pick), Event::DragMove(FAR), Event::DragCancel]
    );
}

#[test]
fn a_fixed_or_refuted_pick_starts_no_drag() {
    let (pick, mut refuted) = (pick(), pick());
    refuted.verdict = Verdict::Refuted(Reason::Depth);
    for (pick, movable) in [(pick, false), (refuted, true)] {
        assert_eq!(
            events(pick, movable, |pointer| pointer.release(FAR)),
            [Event::DragRefused(AT, Some(pick))]
        );
    }
}

#[test]
fn hovering_enters_and_leaves_once() {
    let mut pointer = Pointer::new(4.0);
    [Some(1), Some(1), Some(2), None]
        .into_iter()
        .for_each(|object| pointer.hover(object));
    assert_eq!(
        std::iter::from_fn(|| pointer.poll()).collect::<Vec<_>>(),
        [Event::Enter(1), Event::Leave(1), Event::Enter(2), Event::Leave(2)]
    );
}

#[test]
fn a_press_whose_pick_was_cancelled_is_no_click() {
    let endings: [fn(&mut Pointer); 2] = [Pointer::abandon, |pointer| {
        pointer.answer(None, false);
        pointer.cancel();
    }];
    for end in endings {
        let mut pointer = Pointer::new(4.0);
        pointer.press(AT);
        pointer.release(AT);
        assert_eq!(pointer.poll(), Some(Event::Press(AT)));
        end(&mut pointer);
        assert_eq!(pointer.poll(), None);
    }
}
