// The conversation with the referee, one line of JSON to a message. bot.proto describes it.
#![allow(dead_code)] // The starter uses only a few of the fields.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::io::Write;
use std::rc::Rc;
use std::str::FromStr;
use std::time::{Duration, Instant};

use crate::game::*;
use crate::json::{quoted, Json};
use crate::notation;

const LONGEST_NOTE: usize = 1000;

/// Each parameter's value, as text.
type Params = Rc<HashMap<String, String>>;

pub enum Message {
    Hello(Rules),
    Request(Request),
}

#[derive(Debug)]
pub struct Request {
    pub id: u32,
    /// Games that have ended. Read these first: a decision may start a new game at the same table.
    pub results: Vec<GameResult>,
    pub decisions: Vec<Decision>,
}

#[derive(Debug)]
pub struct GameResult {
    pub table: usize,
    pub events: Vec<Event>,
}

#[derive(Debug)]
pub struct Decision {
    pub table: usize,
    pub new_game: bool,
    /// For your random choices, so that a game can be played again.
    pub seed: u32,
    pub view: View,
    /// All since your last decision at this table.
    pub events: Vec<Event>,
    pub legal: Vec<Move>,
    deadline: Instant,
    params: Params,
    notes: RefCell<Vec<String>>,
}

impl Decision {
    /// What is left on your clock now.
    pub fn time_left_ms(&self) -> u32 {
        let left = self.deadline.saturating_duration_since(Instant::now());
        left.as_millis() as u32
    }

    /// Adds a line to the note on this decision. No other team sees it.
    pub fn note(&self, text: impl Display) {
        self.notes.borrow_mut().push(text.to_string());
    }

    /// A value under [params] in bot.toml, or after an @ as in `dos run mybot@wild=0.6 ...`.
    /// T is a number, bool or String.
    pub fn param<T: FromStr>(&self, name: &str) -> T {
        let text = self.params.get(name).unwrap_or_else(|| {
            panic!("There is no parameter {name}. List it under [params] in bot.toml.")
        });
        text.parse().unwrap_or_else(|_| {
            panic!("The parameter {name} is {text}, which does not fit the type it is read as.")
        })
    }
}

/// Answers each message, until the input ends or the referee stops listening.
pub fn converse(mut answer: impl FnMut(Message) -> String) {
    let mut params = Params::default();
    for line in std::io::stdin().lines() {
        let line = line.expect("the referee writes UTF-8");
        let json = Json::parse(&line);
        let message = if json.has("hello") {
            let given = json["hello"]["params"].items.iter();
            let texts = given.map(|param| (param.key.to_owned(), param.items[0].string()));
            params = Rc::new(texts.collect());
            Message::Hello(rules(&json["hello"]["rules"]))
        } else if json.has("request") {
            Message::Request(request(&json["request"], &params))
        } else {
            continue;
        };
        if writeln!(std::io::stdout(), "{}", answer(message)).is_err() {
            return;
        }
    }
}

/// With more tables than 1, the bot plays that many games at once. They share the memory and the
/// clock, and decision.table tells them apart.
pub fn ready(tables: usize) -> String {
    format!(r#"{{"ready":{{"tables":{tables}}}}}"#)
}

pub fn reply(request: &Request, mut choose: impl FnMut(&Decision) -> usize) -> String {
    let mut answers = Vec::new();
    for decision in &request.decisions {
        let (table, index) = (decision.table, choose(decision));
        let mut note = decision.notes.take().join("\n");
        if !note.is_empty() {
            let kept: String = note.chars().take(LONGEST_NOTE).collect();
            note = format!(r#","note":{}"#, quoted(&kept));
        }
        answers.push(format!(r#"{{"table":{table},"index":{index}{note}}}"#));
    }
    let (id, answers) = (request.id, answers.join(","));
    format!(r#"{{"reply":{{"id":{id},"answers":[{answers}]}}}}"#)
}

fn request(json: &Json, params: &Params) -> Request {
    let deadline = Instant::now() + Duration::from_millis(json["time_left_ms"].number());
    Request {
        id: json["id"].number(),
        results: json["results"].list(|result| GameResult {
            table: result["table"].number(),
            events: events(&result["events"]),
        }),
        decisions: json["decisions"].list(|decision| Decision {
            table: decision["table"].number(),
            new_game: decision["new_game"].is_true(),
            seed: decision["seed"].number(),
            view: view(&decision["view"]),
            events: events(&decision["events"]),
            legal: decision["legal"].list(play),
            deadline,
            params: Rc::clone(params),
            notes: RefCell::default(),
        }),
    }
}

fn rules(json: &Json) -> Rules {
    Rules {
        edition: match json["edition"].text {
            "EDITION_FIRST" => Edition::First,
            "EDITION_SECOND" => Edition::Second,
            other => panic!("unknown edition {other}"),
        },
        seats: json["seats"].number(),
        target: json["target"].number(),
        options: json["options"].list(|option| option.text.to_owned()),
    }
}

/// A card, a top or a move is just this in "compact-json", and an object in "json".
fn notation_of<'a>(json: &Json<'a>) -> &'a str {
    json.get("notation").unwrap_or(json).text
}

fn card(json: &Json) -> Card {
    notation::card(notation_of(json))
}

fn top(json: &Json) -> Top {
    notation::top(notation_of(json))
}

fn play(json: &Json) -> Move {
    notation::play(notation_of(json))
}

fn pile(json: &Json) -> Option<Pile> {
    match json.text {
        "PILE_LEFT" => Some(Pile::Left),
        "PILE_RIGHT" => Some(Pile::Right),
        _ => None,
    }
}

fn view(json: &Json) -> View {
    View {
        seat: json["seat"].number(),
        hand: json["hand"].list(card),
        hand_sizes: json["hand_sizes"].list(Json::number),
        stock_size: json["stock_size"].number(),
        scores: json["scores"].list(Json::number),
        forfeited: json["forfeited"].list(Json::number),
        round: json["round"].number(),
        dealer: json["dealer"].number(),
        clockwise: json["clockwise"].is_true(),
        turns_taken: json["turns_taken"].number(),
        on_turn: json["on_turn"].number(),
        turn_moves: json["turn_moves"].list(play),
        phase: match json["phase"].text {
            "PHASE_TURN" => Phase::Turn,
            "PHASE_BONUS" => Phase::Bonus,
            "PHASE_CALL" => Phase::Call,
            "PHASE_CATCH" => Phase::Catch,
            other => panic!("unknown phase {other}"),
        },
        caller: json.get("caller").map(Json::number),
        row: json["row"].list(card),
        debts: json["debts"].list(Json::number),
        piles: json["piles"].list(top),
        demand: json["demand"].number(),
    }
}

fn events(json: &Json) -> Vec<Event> {
    json.items.iter().filter_map(event).collect()
}

/// None for a kind of event that a later release added.
fn event(json: &Json) -> Option<Event> {
    let json = json.items.first()?;
    let seat = || json["seat"].number();
    let count = || json["count"].number();
    Some(match json.key {
        "round_started" => Event::RoundStarted {
            round: json["round"].number(),
            dealer: json["dealer"].number(),
        },
        "received" => Event::Received {
            seat: seat(),
            cards: json["cards"].list(card),
        },
        "turned_up" => Event::TurnedUp {
            card: card(&json["card"]),
            pile: pile(&json["pile"]),
        },
        "turn_started" => Event::TurnStarted { seat: seat() },
        "moved" => Event::Moved {
            seat: seat(),
            play: play(&json["move"]),
        },
        "drew" => Event::Drew {
            seat: seat(),
            count: count(),
            cause: match json["cause"].text {
                "DRAW_CAUSE_CHOICE" => DrawCause::Choice,
                "DRAW_CAUSE_DOUBLE_COLOUR_MATCH" => DrawCause::DoubleColourMatch,
                "DRAW_CAUSE_CAUGHT" => DrawCause::Caught,
                "DRAW_CAUSE_ACTION_CARD" => DrawCause::ActionCard,
                "DRAW_CAUSE_DEMAND" => DrawCause::Demand,
                other => panic!("unknown cause of a draw {other}"),
            },
        },
        "reshuffled" => Event::Reshuffled { count: count() },
        "reversed" => Event::Reversed {
            clockwise: json["clockwise"].is_true(),
        },
        "skipped" => Event::Skipped { seat: seat() },
        "demanded" => Event::Demanded {
            seat: seat(),
            count: count(),
        },
        "forfeited" => Event::Forfeited { seat: seat() },
        "round_ended" => Event::RoundEnded {
            winner: json["winner"].number(),
            points: json["points"].number(),
            hands: json["hands"].list(|hand| hand["cards"].list(card)),
            scores: json["scores"].list(Json::number),
        },
        "game_ended" => Event::GameEnded {
            winner: json.get("winner").map(Json::number),
            scores: json["scores"].list(Json::number),
        },
        _ => return None,
    })
}
