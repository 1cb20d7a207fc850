use truepick::glam::DVec3;
use truepick::{Outcome, Picker, Query, Ticket, Verdict};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, view};

fn end(picker: &mut Picker, ticket: &Ticket) -> Outcome {
    std::iter::repeat_with(|| picker.poll(ticket).unwrap())
        .find(|outcome| *outcome != Outcome::Pending)
        .unwrap()
}

#[test]
fn a_request_is_answered_for_the_scene_as_it_was() {
    let ((mut scene, [object]), mut picker) = (scene_of([ball("ball", 1.0, [0.0; 3])]), picker());
    let (hit, miss) = (
        picker.request_query(&scene, &view(), Query::at(CENTRE)).unwrap(),
        picker.request_query(&scene, &view(), Query::at([0, 0])).unwrap(),
    );
    scene.translate(object, DVec3::ONE).unwrap();
    scene.remove(object).unwrap();
    scene.add(None, ball("usurper", 3.0, [0.0; 3])).unwrap();
    picker
        .capture(&scene, &crate::support::paper::camera().view([64, 48]).unwrap())
        .unwrap();
    let pick = end(&mut picker, &hit).hit().unwrap();
    assert_eq!((pick.hit.object, pick.verdict), (object, Verdict::Confirmed));
    assert_near(pick.hit.point, DVec3::Z);
    assert_eq!(end(&mut picker, &miss), Outcome::Miss);
}

#[test]
fn a_ninth_request_is_busy_and_a_dropped_ticket_frees_its_slot() {
    let ((scene, _), mut picker) = (scene_of([ball("ball", 1.0, [0.0; 3])]), picker());
    for _ in 0..3 {
        let tickets = [(); 9].map(|()| picker.request_query(&scene, &view(), Query::at(CENTRE)).unwrap());
        assert!(
            tickets[..8]
                .iter()
                .all(|ticket| end(&mut picker, ticket).hit().is_some())
        );
        assert_eq!(end(&mut picker, &tickets[8]), Outcome::Busy);
    }
    let ticket = picker.request_query(&scene, &view(), Query::at(CENTRE)).unwrap();
    picker.cancel(&ticket);
    assert_eq!(end(&mut picker, &ticket), Outcome::Cancelled);
}
