//! The pointer's states: from presses, moves and the answers of picks to clicks and drags.
//!
//! Input is queued, and each poll feeds it to a state machine until an event comes out. The machine stands still while
//! a press waits for its pick.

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
    /// The button is up, or nothing more comes of its press.
    Up,
    /// The press here waits for its pick.
    Asking(DVec2),
    /// The press has its pick, and may become a click or a drag.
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
        self.inputs.push_back(Input::Move(position));
        self.inputs.push_back(Input::Release(position));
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
        if object == self.hovered {
            return;
        }
        if let Some(left) = self.hovered {
            self.events.push_back(PointerEvent::Leave(left));
        }
        if let Some(entered) = object {
            self.events.push_back(PointerEvent::Enter(entered));
        }
        self.hovered = object;
    }

    /// Answers the last [`PointerEvent::Press`], and says whether its object may be moved. A refuted pick never is.
    /// If the pick ended as busy or cancelled, ask again or [`abandon`](Self::abandon) the press: `None` is a miss.
    pub fn answer(&mut self, pick: Option<Pick<O>>, movable: bool) {
        let State::Asking(at) = self.state else { return };
        let is_trusted = pick.is_some_and(|pick| !matches!(pick.verdict, Verdict::Refuted(_)));
        self.state = State::Down {
            at,
            pick,
            movable: movable && is_trusted,
        };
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
        match input {
            Input::Press(at) => self.on_press(at),
            Input::Move(to) => self.on_move(to),
            Input::Release(at) => self.on_release(at),
            Input::Cancel => self.on_cancel(),
        }
    }

    fn on_press(&mut self, at: DVec2) {
        // A second press means that the release was lost.
        if matches!(self.state, State::Dragging) {
            self.events.push_back(PointerEvent::DragCancel);
        }
        self.events.push_back(PointerEvent::Press(at));
        self.state = State::Asking(at);
    }

    fn on_move(&mut self, to: DVec2) {
        match self.state {
            State::Down { at, pick, movable } if at.distance(to) >= self.threshold => {
                if movable && let Some(pick) = pick {
                    self.events.push_back(PointerEvent::DragStart(at, pick));
                    self.events.push_back(PointerEvent::DragMove(to));
                    self.state = State::Dragging;
                } else {
                    self.events.push_back(PointerEvent::DragRefused(at, pick));
                    self.state = State::Up;
                }
            }
            State::Dragging => self.events.push_back(PointerEvent::DragMove(to)),
            State::Up | State::Asking(_) | State::Down { .. } => {}
        }
    }

    fn on_release(&mut self, position: DVec2) {
        let event = match self.state {
            State::Down { at, pick, .. } => PointerEvent::Click(at, pick),
            State::Dragging => PointerEvent::DragEnd(position),
            State::Up | State::Asking(_) => return,
        };
        self.events.push_back(event);
        self.state = State::Up;
    }

    fn on_cancel(&mut self) {
        if matches!(self.state, State::Dragging) {
            self.events.push_back(PointerEvent::DragCancel);
        }
        self.state = State::Up;
    }
}
