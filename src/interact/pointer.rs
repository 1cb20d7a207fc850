//! The pointer's states: from presses, moves and the answers of picks to clicks and drags.

use std::collections::VecDeque;

use glam::DVec2;

use crate::query::{Pick, Verdict};
use crate::scene::ObjectId;

/// What a [`Pointer`] reports. Positions are those that it was given.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum PointerEvent<O = ObjectId> {
    /// The button went down here. Pick once, and give the result to [`Pointer::answer`], now or later.
    Press(DVec2),
    /// The cursor came over an object.
    Enter(O),
    /// The cursor left an object.
    Leave(O),
    /// A press and release here with no drag, and what the press picked.
    Click(DVec2, Option<Pick<O>>),
    /// A drag began, from the press here.
    DragStart(DVec2, Pick<O>),
    /// The drag's cursor is here.
    DragMove(DVec2),
    /// The button was released here.
    DragEnd(DVec2),
    /// The drag was cancelled, and its object should go back.
    DragCancel,
    /// The cursor went far enough from the press here, which had picked nothing, something fixed or something refuted.
    /// Nothing more comes of this press; a viewer would orbit.
    DragRefused(DVec2, Option<Pick<O>>),
}

#[derive(Debug, Clone, Copy)]
enum Input {
    Press(DVec2),
    Move(DVec2),
    Release(DVec2),
    Cancel,
}

#[derive(Debug, Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "a pointer has one state")]
enum State<O> {
    Up,
    Asking(DVec2),
    Down {
        at: DVec2,
        pick: Option<Pick<O>>,
        movable: bool,
    },
    Dragging,
}

/// Turns one button and a cursor into clicks and drags. It knows no window and no scene.
///
/// Input that arrives while a press waits for its pick is kept, so a drag that is faster than a readback loses nothing.
///
/// ```
/// use truepick::{Pointer, PointerEvent};
///
/// let mut pointer = Pointer::<u32>::new(4.0);
/// pointer.press([10.0, 10.0]);
/// pointer.release([11.0, 10.0]);
/// assert_eq!(pointer.poll(), Some(PointerEvent::Press([10.0, 10.0].into())));
/// assert_eq!(pointer.poll(), None);
/// pointer.answer(None, false);
/// assert_eq!(pointer.poll(), Some(PointerEvent::Click([10.0, 10.0].into(), None)));
/// ```
#[derive(Debug, Clone)]
pub struct Pointer<O = ObjectId> {
    threshold: f64,
    state: State<O>,
    hovered: Option<O>,
    inputs: VecDeque<Input>,
    events: VecDeque<PointerEvent<O>>,
}

impl<O: Copy + PartialEq> Pointer<O> {
    /// A press becomes a drag once the cursor is `threshold` pixels from it. Four logical pixels is usual.
    pub fn new(threshold: f64) -> Self {
        Self {
            threshold,
            state: State::Up,
            hovered: None,
            inputs: VecDeque::new(),
            events: VecDeque::new(),
        }
    }

    /// Changes the threshold, as when the window's scale factor does.
    pub fn set_threshold(&mut self, threshold: f64) {
        self.threshold = threshold;
    }

    /// The button went down.
    pub fn press(&mut self, position: impl Into<DVec2>) {
        self.inputs.push_back(Input::Press(position.into()));
    }

    /// The cursor moved.
    pub fn move_to(&mut self, position: impl Into<DVec2>) {
        self.inputs.push_back(Input::Move(position.into()));
    }

    /// The button went up.
    pub fn release(&mut self, position: impl Into<DVec2>) {
        let position = position.into();
        self.inputs.extend([Input::Move(position), Input::Release(position)]);
    }

    /// Ends the press or drag without effect, as Escape or a loss of focus should.
    pub fn cancel(&mut self) {
        // A press that was answered with nothing and then cancelled is no click, even if its release came first.
        if matches!(self.state, State::Down { pick: None, .. }) {
            self.state = State::Up;
        }
        self.inputs.push_back(Input::Cancel);
    }

    /// Ends the last [`PointerEvent::Press`] without an answer, as when its pick was cancelled. Nothing comes of it.
    pub fn abandon(&mut self) {
        if matches!(self.state, State::Asking(_)) {
            self.state = State::Up;
        }
    }

    /// Says what is under the cursor now.
    pub fn hover(&mut self, object: Option<O>) {
        if object != self.hovered {
            self.events.extend(
                self.hovered
                    .map(PointerEvent::Leave)
                    .into_iter()
                    .chain(object.map(PointerEvent::Enter)),
            );
            self.hovered = object;
        }
    }

    /// Answers the last [`PointerEvent::Press`], and says whether its object may be moved. A refuted pick never is.
    /// If the pick ended as busy or cancelled, ask again or [`abandon`](Self::abandon) the press: `None` is a miss.
    pub fn answer(&mut self, pick: Option<Pick<O>>, movable: bool) {
        if let State::Asking(at) = self.state {
            self.state = State::Down {
                at,
                pick,
                movable: movable && pick.is_some_and(|pick| !matches!(pick.verdict, Verdict::Refuted(_))),
            };
        }
    }

    /// The next event, if there is one yet.
    pub fn poll(&mut self) -> Option<PointerEvent<O>> {
        while self.events.is_empty() && !matches!(self.state, State::Asking(_)) {
            let input = self.inputs.pop_front()?;
            self.step(input);
        }
        self.events.pop_front()
    }

    fn step(&mut self, input: Input) {
        use PointerEvent as Event;
        let (state, events) = match (self.state, input) {
            // A second press means that the release was lost.
            (State::Dragging, Input::Press(at)) => {
                (State::Asking(at), [Some(Event::DragCancel), Some(Event::Press(at))])
            }
            (_, Input::Press(at)) => (State::Asking(at), [Some(Event::Press(at)), None]),
            (State::Down { at, pick, movable }, Input::Move(to)) if at.distance(to) >= self.threshold => {
                match pick.filter(|_| movable) {
                    Some(pick) => (
                        State::Dragging,
                        [Some(Event::DragStart(at, pick)), Some(Event::DragMove(to))],
                    ),
                    None => (State::Up, [Some(Event::DragRefused(at, pick)), None]),
                }
            }
            (State::Down { at, pick, .. }, Input::Release(_)) => (State::Up, [Some(Event::Click(at, pick)), None]),
            (State::Dragging, Input::Move(to)) => (State::Dragging, [Some(Event::DragMove(to)), None]),
            (State::Dragging, Input::Release(at)) => (State::Up, [Some(Event::DragEnd(at)), None]),
            (State::Dragging, Input::Cancel) => (State::Up, [Some(Event::DragCancel), None]),
            (_, Input::Cancel) => (State::Up, [None; 2]),
            (state, _) => (state, [None; 2]),
        };
        self.state = state;
        self.events.extend(events.into_iter().flatten());
    }
}
