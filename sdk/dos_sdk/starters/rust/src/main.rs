// A bot for both editions of DOS. game.rs has the cards, moves and views.
// Standard output is for the referee, so log with eprintln!.
mod game;
mod json;
mod notation;
mod protocol;

use game::{Move, MoveKind, View};
use protocol::{Decision, Message};

/// Returns the index of a move in decision.legal.
/// - decision.note("text") leaves a remark on this decision, for `dos replay show`.
/// - decision.param::<f64>("wild") reads a value from [params] in bot.toml.
fn choose(decision: &Decision) -> usize {
    let Decision { view, legal, .. } = decision;
    let mut best = 0;
    for index in 1..legal.len() {
        if worth(&legal[index], view) > worth(&legal[best], view) {
            best = index;
        }
    }
    best
}

fn worth(play: &Move, _view: &View) -> f64 {
    // Drawing is the last resort, and a call or a catch is better than passing.
    if matches!(play.kind, MoveKind::Draw | MoveKind::Pass) {
        return -1.0;
    }
    // Shed as many cards as possible. Some things to try:
    // - In the first edition, play.colour_match earns a bonus.
    // - Wild cards fit almost anywhere, so they may be worth keeping.
    // - view.hand shows what you keep, and view.hand_sizes who is about to go out.
    play.cards.len() as f64
}

fn main() {
    protocol::converse(|message| match message {
        // One game at a time. decision.new_game marks each start.
        Message::Hello(_rules) => protocol::ready(1),
        Message::Request(request) => protocol::reply(&request, choose),
    });
}
