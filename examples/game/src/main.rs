//! Walk with the arrow keys and punch the dummy with Space. Save an effect to see it change.

mod fight;
mod renderer;

use std::{error::Error, sync::Arc, time::Instant};

use mizzle::{Effects, Governor, Loader, Loading, Options, Pack, Tier, pack::Watcher};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::PhysicalKey,
    window::{Window, WindowId},
};

use crate::{fight::Fight, renderer::Renderer};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../effects/arena");

struct Game {
    window: Arc<Window>,
    renderer: Renderer,
    fight: Fight,
    watcher: Watcher,
    /// The first load, and then each reload.
    loading: Option<Loading>,
    effects: Option<Effects>,
    governor: Governor,
    last_frame: Instant,
}

impl Game {
    fn open(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes())?);
        let renderer = pollster::block_on(Renderer::new(window.clone()))?;
        let loader = Loader::new(Some(&renderer.device), Some(renderer.target), Options::default());
        let tier = Tier::detect(&renderer.adapter, &renderer.device);
        Ok(Self {
            watcher: Watcher::new(PACK, || {})?,
            loading: Some(loader.start(&Pack::load(PACK)?, &tier)),
            window,
            renderer,
            fight: Fight::new(),
            effects: None,
            governor: Governor::new(1.0 / 60.0),
            last_frame: Instant::now(),
        })
    }

    /// Applies a load that has finished, and starts a new load if a file has been saved.
    fn load(&mut self) -> Outcome {
        if let Some(loaded) = self.loading.as_mut().and_then(Loading::poll) {
            self.loading = None;
            match &mut self.effects {
                Some(effects) => {
                    for error in &loaded.errors().0 {
                        eprintln!("{error}");
                    }
                    effects.apply(loaded);
                }
                None => self.effects = Some(Effects::from_loaded(loaded.strict()?)),
            }
        }
        let Some(effects) = &self.effects else { return Ok(()) };
        match self.watcher.poll() {
            Some(Ok(pack)) => self.loading = Some(effects.loader().start(&pack, effects.tier())),
            Some(Err(errors)) => eprintln!("{errors}"),
            None => {}
        }
        Ok(())
    }

    fn frame(&mut self) -> Outcome {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.load()?;
        let mut title = String::from("Arrows to walk, Space to punch");
        if let Some(loading) = &self.loading {
            title = format!("Loading: {:.0}%", loading.progress() * 100.0);
        }
        self.window.set_title(&title);
        if let Some(effects) = &mut self.effects {
            // An edit may rename an event or break a tier, and neither should end the game.
            if let Err(error) = self.fight.update(seconds.as_secs_f32().min(0.1), effects) {
                eprintln!("{error}");
            }
            if let Err(errors) = self.governor.observe(effects, seconds.as_secs_f64()) {
                eprintln!("{errors}");
            }
            effects.update(seconds.as_secs_f64());
        }
        self.renderer.draw(self.window.inner_size().into(), &self.fight, self.effects.as_mut())?;
        self.window.request_redraw();
        Ok(())
    }
}

#[derive(Default)]
struct App {
    game: Option<Game>,
    failure: Option<Box<dyn Error>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Game::open(event_loop) {
            Ok(game) => self.game = Some(game),
            Err(error) => self.failure = Some(error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.game else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => self.failure = game.frame().err(),
            WindowEvent::KeyboardInput { event, .. } if !event.repeat => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    game.fight.press(key, event.state.is_pressed());
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.failure.is_some() {
            event_loop.exit();
        }
    }
}

fn main() -> Outcome {
    let mut app = App::default();
    EventLoop::new()?.run_app(&mut app)?;
    app.failure.map_or(Ok(()), |error| Err(error.to_string().into()))
}
