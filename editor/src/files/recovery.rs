//! A copy of unsaved work, kept outside the pack so that it outlives a crash.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    sync::mpsc::{self, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

/// The least time between two writes, since a drag changes the text on every frame.
const INTERVAL: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    pub saved: String,
    pub text: String,
}

pub(super) type Drafts = BTreeMap<String, Draft>;

/// Writes drafts on its own thread, since each write waits for the disk. Dropping a `Recovery`
/// waits for the pending write.
pub(super) struct Recovery {
    writer: Option<(Sender<Drafts>, JoinHandle<()>)>,
}

impl Recovery {
    /// Starts saving drafts of the pack at `location`, and returns the drafts that an earlier run
    /// left.
    pub fn start(folder: Option<&Path>, location: Option<&Path>) -> (Self, Drafts) {
        let Some(folder) = folder else { return (Self { writer: None }, Drafts::new()) };
        let location = location.map(|path| path.canonicalize().unwrap_or_else(|_| path.into()));
        let key = crc32fast::hash(location.unwrap_or_default().as_os_str().as_encoded_bytes());
        let file = folder.join(format!("unsaved-{key:08x}.ron"));
        let left = fs::read_to_string(&file).ok().and_then(|text| ron::from_str(&text).ok());

        let (sender, receiver) = mpsc::channel();
        let thread = thread::spawn(move || {
            while let Ok(mut drafts) = receiver.recv() {
                let deadline = Instant::now() + INTERVAL;
                while let Ok(newer) = receiver.recv_timeout(deadline.duration_since(Instant::now()))
                {
                    drafts = newer;
                }
                if let Err(error) = write(&file, &drafts) {
                    eprintln!(
                        "warning: unsaved work cannot be kept in {}: {error}",
                        file.display()
                    );
                }
            }
        });
        (Self { writer: Some((sender, thread)) }, left.unwrap_or_default())
    }

    pub fn keep(&self, drafts: Drafts) {
        if let Some((sender, _)) = &self.writer {
            sender.send(drafts).ok();
        }
    }

    /// Waits for the pending write, and ignores later drafts.
    pub fn finish(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.finish();
    }
}

fn write(file: &Path, drafts: &Drafts) -> Result<(), Box<dyn std::error::Error>> {
    if !drafts.is_empty() {
        mizzle::pack::write_atomically(file, ron::to_string(drafts)?)?;
    } else if file.exists() {
        fs::remove_file(file)?;
    }
    Ok(())
}
