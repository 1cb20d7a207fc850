//! The pointer's state machine, which turns presses, moves and pick results into clicks and drags.
//!
//! Input is queued, and each poll feeds it to the state machine until an event comes out. The machine pauses while a
//! press waits for its pick.

use std::collections::VecDeque;

use glam::DVec2;

use crate::query::{Pick, Verdict};
use crate::scene::ObjectId;

/// An event from a [`Pointer`]. Positions are the ones that were passed to the pointer, unconverted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum PointerEvent<O = ObjectId> {
    /// The button went down at this position. Pick there once, and pass the result to [`Pointer::answer`], now or
    /// later.
    Press(DVec2),
    /// The cursor came over an object.
    Enter(O),
    /// The cursor left an object.
    Leave(O),
    /// The button was pressed and released with no drag. Holds the position of the press, and what it picked.
    Click(DVec2, Option<Pick<O>>),
    /// A drag began. Holds the position of the press, and what it picked.
    DragStart(DVec2, Pick<O>),
    /// The cursor moved to this position during a drag.
    DragMove(DVec2),
    /// The button was released at this position, which ends the drag.
    DragEnd(DVec2),
    /// The drag was cancelled. The caller should put the dragged object back.
    DragCancel,
    /// The cursor moved far enough to start a drag, but the press picked nothing, its object is not movable, or its
    /// pick was refuted. Holds the position of the press, and its pick. The press gives no further events. A viewer
    /// would typically orbit the camera instead.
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
    /// The button is up, or its press will give no further events.
    Up,
    /// The press at this position is waiting for its pick.
    Asking(DVec2),
    /// The press has its pick, and may become a click or a drag.
    Down {
        at: DVec2,
        pick: Option<Pick<O>>,
        movable: bool,
    },
    Dragging,
}

/// Turns one button and a cursor into clicks and drags. A pointer does not depend on any window or scene.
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
    /// Makes a pointer on which a press becomes a drag once the cursor has moved `threshold` pixels from it. Four
    /// logical pixels is usual.
    pub fn new(threshold: f64) -> Self {
        Self {
            threshold,
            state: State::Up,
            hovered: None,
            inputs: VecDeque::new(),
            events: VecDeque::new(),
        }
    }

    /// Changes the drag threshold, for example when the window's scale factor changes.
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
        // If the press picked nothing, drop it now, so that it gives no click even if its release is already queued.
        if matches!(self.state, State::Down { pick: None, .. }) {
            self.state = State::Up;
        }
        self.inputs.push_back(Input::Cancel);
    }

    /// Ends the last [`PointerEvent::Press`] without an answer, for example because its pick was cancelled. The press
    /// gives no further events.
    pub fn abandon(&mut self) {
        if matches!(self.state, State::Asking(_)) {
            self.state = State::Up;
        }
    }

    /// Tells the pointer which object is under the cursor now. A change gives `Leave` and `Enter` events.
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

    /// Answers the last [`PointerEvent::Press`] with its pick. `movable` says whether the picked object may be dragged.
    /// A refuted pick never starts a drag.
    ///
    /// `None` means that the pick hit nothing. So if the pick ended as busy or cancelled, pick again or
    /// [`abandon`](Self::abandon) the press instead.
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
        // A press during a drag means that the release was lost.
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
