using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Newtonsoft.Json.Linq;
using Tarinoi.Data;
using UnityEngine;

namespace Tarinoi.PlayLogs
{
    /// <summary>Turns the runtime's events into records. Its other half, in Recorder.Answers.cs, has the bindings.</summary>
    sealed partial class Recorder
    {
        // The built-in store answers at once, so a walk that outlasts a few frames is dead. Another may take its time.
        const int FramesUntilHung = 3;
        const double SecondsUntilHung = 10;

        readonly TarinoiRuntime _runtime;
        readonly LogFile _file;
        readonly Action<Exception> _giveUp;
        bool _recording;
        // The runtime announces neither a start nor an Advance, so each is written once play is seen to move.
        JObject _impliedCommand;
        // What the context card was when play last waited for the player; null once it is known to have moved.
        object _waitedAt;
        bool _chose;
        string _lastCard;
        int _stillFrames;
        double _stillSince;

        public Recorder(TarinoiRuntime runtime, LogFile file, Action<Exception> giveUp) =>
            (_runtime, _file, _giveUp) = (runtime, file, giveUp);

        /// <summary>A visit has begun, something was shown, or the visit is over.</summary>
        public event Action Arrived;

        /// <summary>An option was chosen from among several, and its effects have run.</summary>
        public event Action<string> Chose;

        public bool InVisit { get; private set; }

        /// <summary>The last visit stopped with no ending, so the game still takes it to be running.</summary>
        public bool Stalled { get; private set; }

        public bool Held { get; set; }
        public IReadOnlyList<DialogueChoice> Options { get; private set; } = Array.Empty<DialogueChoice>();
        public IReadOnlyList<string> Pins { get; private set; } = new string[0];

        /// <summary>The runtime is Idle while it walks between two things shown.</summary>
        public bool Walking => InVisit && !Held && _runtime.State == DialogueState.Idle;

        // Following a card's wires makes it the context card.
        bool FollowedNoWire => _waitedAt != null && ReferenceEquals(_waitedAt, ContextCard);

        bool InChoiceHandler => _chose && FollowedNoWire;

        object ContextCard => _runtime.EvalExpression("Card.CurrentContextCard");

        public void Start()
        {
            _file.Write(new JObject
            {
                ["kind"] = "play_log",
                ["version"] = 1,
                ["rules"] = "plugin",
                ["engine"] = "unity",
                ["engine_version"] = Application.unityVersion,
                ["build"] = Application.version,
                ["started"] = DateTime.UtcNow.ToString("s", CultureInfo.InvariantCulture) + "Z",
                ["history_store"] = Tap<IHistoryStore>.Behind(_runtime.HistoryStore) != null,
                ["committed_only"] = TarinoiSettings.Instance.committedOnly,
                ["project"] = Application.productName,
                ["recorder"] = "TarinoiPlayLog.cs",
            });
            _recording = true;
            Application.logMessageReceived += OnConsole;
            _runtime.LineReady += OnLine;
            _runtime.ChoicesReady += OnChoices;
            _runtime.ChoiceMade += OnChoiceMade;
            _runtime.PinChoiceNeeded += OnPins;
            _runtime.DialogueEnded += OnEnded;
            _runtime.DialogueError += OnError;
            var events = new[] { "LineReady", "ChoicesReady", "ChoiceMade", "PinChoiceNeeded", "DialogueEnded", "DialogueError" };
            foreach (var name in events) _runtime.CallLatestFirst(name);
            Taps.Put(_runtime, this, on: true);
        }

        public void Stop()
        {
            if (!_recording) return;
            _recording = false;
            Application.logMessageReceived -= OnConsole;
            _runtime.LineReady -= OnLine;
            _runtime.ChoicesReady -= OnChoices;
            _runtime.ChoiceMade -= OnChoiceMade;
            _runtime.PinChoiceNeeded -= OnPins;
            _runtime.DialogueEnded -= OnEnded;
            _runtime.DialogueError -= OnError;
            Taps.Put(_runtime, this, on: false);
        }

        public void OnFrame()
        {
            if (!(_runtime.HistoryStore is HistoryTap))
            {
                Debug.LogWarning("Set HistoryStore before you start the play log, or the log may not replay.");
                Taps.Put(_runtime, this, on: true);
            }
            if (!Walking) _stillFrames = 0;
            else if (_stillFrames++ == 0) _stillSince = _file.Seconds;
            else if (!_runtime.IsConfigured) Abandon();
            else if (_stillFrames >= FramesUntilHung && (StoreIsPrompt || _file.Seconds - _stillSince > SecondsUntilHung))
                OnHung();
        }

        bool StoreIsPrompt => StoreTap.Behind(_runtime.DocumentStore)?.GetType() == typeof(SqliteDocumentStore);

        /// <summary>The walk is dead, perhaps of an exception in <paramref name="function"/>.</summary>
        public void OnHung(string function = null) => Safely(() =>
        {
            if (!Walking) return;
            if (Options.Count > 0 && !_chose && ChosenUnannounced(function) is string option)
            {
                _lastCard = option;
                Write(new JObject { ["kind"] = "choose", ["card"] = option });
            }
            WriteInStep(new JObject { ["kind"] = "hung", ["card"] = _runtime.Entered()?.LastOrDefault() ?? _lastCard });
            EndVisit(stalled: true);
        });

        public void OnStart(string card, IEnumerable<string> seen) => Safely(() =>
        {
            if (!IsStarting(card)) return;
            if (Held) Abandon();
            (InVisit, Stalled, _lastCard) = (true, false, card);
            _impliedCommand = new JObject { ["kind"] = "start", ["card"] = card, ["seen"] = new JArray(seen) };
            Arrive(waitsAt: null);
        });

        public void OnPickingPin(string pin) => Safely(() =>
        {
            if (!InVisit || _runtime.State != DialogueState.AwaitingPin || !Pins.Contains(pin)) return;
            _waitedAt = null;
            Write(new JObject { ["kind"] = "pin", ["pin"] = pin });
        });

        public void OnMarkedSeen(string start, string card, bool seen) => Safely(() =>
            Write(new JObject { ["kind"] = "mark_seen", ["start"] = start, ["card"] = card, ["seen"] = seen }));

        /// <summary>Writes the command that play is now carrying out, if that is still owed.</summary>
        public void WriteImpliedCommand() => Safely(() =>
        {
            if (_impliedCommand != null) Write(_impliedCommand);
            _impliedCommand = null;
        });

        // A game may ask for a seen set too. The runtime, when it asks, has just taken the card and emptied its own
        // sets. In a plugin that lacks them, any asking between dialogues counts as a start.
        bool IsStarting(string card) =>
            _runtime.State == DialogueState.Idle && _callDepth == 0 && (_runtime.StartCard() ?? card) == card
            && !(_runtime.Seen()?.Count > 0) && !(_runtime.Entered()?.Count > 0);

        // ChoiceMade comes after an option's effects, so never if one throws. The option has joined the seen set, though.
        string ChosenUnannounced(string function)
        {
            var suspects = Options
                .Where(each => _runtime.Seen()?.Contains(each.CardId) != false && each.Data.ToString().Contains("Fn." + function))
                .ToList();
            if (suspects.Count > 1) suspects.RemoveAll(each => each.Visited);
            return suspects.Count == 1 ? suspects[0].CardId : null;
        }

        void OnLine(DialogueLine line) => Safely(() =>
        {
            if (line.CardId != DialogueLine.SystemCardId) _lastCard = line.CardId;
            Show(new JObject { ["kind"] = "said", ["card"] = line.CardId, ["text"] = line.Line });
            _impliedCommand = new JObject { ["kind"] = "next" };
        });

        void OnChoices(IReadOnlyList<DialogueChoice> choices) => Safely(() =>
        {
            var options = choices.Select(each => new JObject { ["card"] = each.CardId, ["text"] = each.Line });
            Show(new JObject { ["kind"] = "asked", ["options"] = new JArray(options) });
            Options = choices;
        });

        void OnPins(IReadOnlyList<string> pins) => Safely(() =>
        {
            Pins = pins;
            Show(new JObject { ["kind"] = "pin_needed", ["pins"] = new JArray(pins) });
        });

        void OnChoiceMade(DialogueLine line) => Safely(() =>
        {
            if (!InVisit) return;
            (_chose, _lastCard) = (true, line.CardId);
            // With a store that keeps its cards, an option that follows itself leaves the context card as it is.
            if (ReferenceEquals((_waitedAt as JObject)?["data"], line.Data)) _waitedAt = null;
            WriteInStep(new JObject { ["kind"] = "choose", ["card"] = line.CardId });
            if (Options.Count > 1) Chose?.Invoke(line.CardId);
        });

        void OnEnded() => Safely(() =>
        {
            Stalled = false;
            // After an abort from inside a function or a ChoiceMade handler, the runtime walks on all the same.
            if (!InVisit || _callDepth > 0 || InChoiceHandler) return;
            // An abort raises the same event as an ending, but follows no wire and forgets the cards entered.
            if (Held || (FollowedNoWire && !(_runtime.Entered()?.Count > 0)))
            {
                Abandon();
                return;
            }
            WriteInStep(new JObject { ["kind"] = "ended" });
            EndVisit(stalled: false);
        });

        void OnError(string message) => Safely(() =>
        {
            if (!Walking) return;
            WriteInStep(new JObject { ["kind"] = "error", ["message"] = Values.Shortened(message) });
            EndVisit(stalled: true);
        });

        void Abandon()
        {
            Write(new JObject { ["kind"] = "ended", ["aborted"] = true });
            EndVisit(stalled: false);
        }

        void EndVisit(bool stalled)
        {
            (InVisit, Stalled, _impliedCommand) = (false, stalled, null);
            Arrive(waitsAt: null);
        }

        void Show(JObject record)
        {
            if (!InVisit) return;
            WriteInStep(record);
            Arrive(waitsAt: ContextCard);
        }

        void Arrive(object waitsAt)
        {
            (_waitedAt, _chose, _stillFrames, Options) = (waitsAt, false, 0, Array.Empty<DialogueChoice>());
            _known.Clear();
            _entities.Clear();
            _exceptions.Clear();
            Taps.Put(_runtime, this, on: _recording);
            Arrived?.Invoke();
        }

        void WriteInStep(JObject record)
        {
            WriteImpliedCommand();
            Write(record);
        }

        void Write(JObject record)
        {
            _stillFrames = 0;
            if (_recording) _file.Write(record);
        }

        void Safely(Action record)
        {
            if (!_recording) return;
            try
            {
                record();
            }
            catch (Exception error)
            {
                _giveUp(error);
            }
        }
    }
}
