//! A picker under the Khronos validation layer.

use std::sync::{Arc, Mutex};

use truepick::{Options, Picker};

/// The layer's messages. Dropping it fails the test if there were any.
#[derive(Default)]
pub struct Messages(pub Arc<Mutex<Vec<String>>>);

impl Messages {
    pub fn options(&self) -> Options {
        let heard = self.0.clone();
        Options::default().validation(move |message| heard.lock().unwrap().push(message.into()))
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        let heard = self.0.lock().unwrap();
        assert!(
            heard.is_empty() || std::thread::panicking(),
            "the validation layer said: {:#?}",
            &heard[..heard.len().min(5)]
        );
    }
}

/// The picker goes first, so that a leak is heard too.
pub struct Checked(pub Picker, pub Messages);

pub fn picker() -> Checked {
    let messages = Messages::default();
    Checked(
        Picker::new(messages.options()).unwrap_or_else(|error| panic!("{error}")),
        messages,
    )
}

impl std::ops::Deref for Checked {
    type Target = Picker;
    fn deref(&self) -> &Picker {
        &self.0
    }
}

impl std::ops::DerefMut for Checked {
    fn deref_mut(&mut self) -> &mut Picker {
        &mut self.0
    }
}
