//! The stage's errors.

/// What to install when there is no usable graphics adapter.
pub const INSTALL_HINT: &str = "\
On Debian or Ubuntu, run `sudo apt install mesa-vulkan-drivers libvulkan1`; this also works without a GPU.
On other systems, install or update a graphics driver with Vulkan, Metal, DirectX 12 or OpenGL ES 3 support.
If WGPU_BACKEND or WGPU_ADAPTER_NAME is set, try without it.";

/// A failure to open a device, to draw or to read a result back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StageError {
    /// No adapter was found. The message ends with [`INSTALL_HINT`].
    #[error("no usable graphics adapter: {0}\n{INSTALL_HINT}")]
    NoAdapter(String),
    /// The adapter refused to open a device.
    #[error("could not open {adapter}: {reason}\n{INSTALL_HINT}")]
    NoDevice {
        /// The adapter's name.
        adapter: String,
        /// wgpu's error message.
        reason: String,
    },
    /// The device reported an error that no error scope caught.
    #[error("the graphics device reported an error: {0}")]
    Device(String),
    /// The device was lost.
    #[error("the graphics device was lost: {0}")]
    DeviceLost(String),
    /// The picture does not fit in one of this device's textures.
    #[error("a {}x{} picture is too large: this device allows {limit} pixels a side", size[0], size[1])]
    TooLarge {
        /// The width and height that were asked for.
        size: [u32; 2],
        /// The longest side that the device allows, in pixels.
        limit: u32,
    },
    /// The effects refused to draw into the stage's view.
    #[error(transparent)]
    Effects(#[from] crate::Error),
    /// A capture was asked for, but the last shot was empty or there was none.
    #[error("there is no picture to capture")]
    NoPicture,
    /// A result could not be read back.
    #[error("could not read from the graphics device: {0}")]
    Readback(String),
}
