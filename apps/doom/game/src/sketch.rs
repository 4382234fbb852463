use doom_render::Sketch;

use crate::{Error, Game, Stage};

impl Game {
    /// Replaces `sketch` with the view as lines and boxes. Outside a level there are none.
    pub fn sketch(&mut self, sketch: &mut Sketch) -> Result<(), Error> {
        if self.stage() != Stage::Level {
            *sketch = Sketch::default();
            return Ok(());
        }
        let (renderer, art) = (&mut self.display.renderer, &mut self.art);
        Ok(renderer.sketch(sketch, &mut art.graphics, &art.library, &self.world, self.viewpoint)?)
    }
}
