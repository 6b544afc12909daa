// Records a Unity game's Tarinoi dialogue as a play log, which Tarinoi Debugger opens at the step that went wrong.
//
// Put this file under Assets/. Once HistoryStore is set, and before your own code subscribes to the runtime:
//
//     var playLog = TarinoiPlayLog.Record(TarinoiRuntime.Instance);
//
// If your game answers PinChoiceNeeded, call playLog.PickingPin(pin) just before SelectPinAsync(pin).
// Logs go to Application.persistentDataPath/playlogs.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Tarinoi.Bindings;
using UnityEngine;

namespace Tarinoi
{
    /// <summary>
    /// Stands between the runtime and the game's bindings, and passes everything on unchanged. It reads no variable
    /// and calls no function of its own accord. If it fails, it warns once and stops recording.
    /// </summary>
    public sealed class TarinoiPlayLog : IDisposable
    {
        // Replay computes these itself, so only what they read and write is recorded.
        static readonly HashSet<string> CoreFunctions = new HashSet<string>(new[]
        {
            "SetFlag", "ClearFlag", "ToggleFlag", "SetCounter", "IncrementCounter", "SetText", "FlagIsSet",
            "NumberEquals", "NumberAtLeast", "NumberGreaterThan", "NumberAtMost", "NumberLessThan", "StringEquals",
        }.Select(name => "tarinoi." + name));

        readonly TarinoiRuntime _runtime;
        // The values recorded in this step. Each step records its first read of a variable afresh, so that replay can
        // tell a change made between lines from one that a function made behind the runtime's back.
        readonly Dictionary<string, JValue> _known = new Dictionary<string, JValue>();
        readonly List<(object Entity, string Name)> _entities = new List<(object, string)>();
        StreamWriter _file;
        bool _inVisit;
        // The runtime announces neither a start nor an Advance, so each is written once play is seen to move.
        JObject _impliedCommand;
        // What the context card was when play last waited for the player; null once it is known to have moved.
        object _waitedAt;
        IReadOnlyList<string> _openPins;
        int _callDepth;
        // What the game's function that is now running has set; null outside one.
        JObject _writes;

        TarinoiPlayLog(TarinoiRuntime runtime) => _runtime = runtime;

        /// <summary>The file being written, or null if it could not be made.</summary>
        public string FilePath { get; private set; }

        /// <summary>Starts a log. <paramref name="path"/> must not exist yet; by default it is named by the time.</summary>
        public static TarinoiPlayLog Record(TarinoiRuntime runtime, string path = null)
        {
            var log = new TarinoiPlayLog(runtime);
            try
            {
                log.Open(path);
            }
            catch (Exception error)
            {
                log.GiveUp(error);
            }
            return log;
        }

        /// <summary>Call this just before SelectPinAsync, for which the runtime has no event.</summary>
        public void PickingPin(string pin) => Safely(() =>
        {
            if (!_inVisit || _runtime.State != DialogueState.AwaitingPin || !_openPins.Contains(pin)) return;
            _waitedAt = null;
            Write(new JObject { ["kind"] = "pin", ["pin"] = pin });
        });

        /// <summary>Closes the log and gives the runtime the game's own bindings back. Quitting does this too.</summary>
        public void Dispose()
        {
            var file = _file;
            if (file == null) return;
            _file = null;
            Application.quitting -= Dispose;
            _runtime.LineReady -= OnLine;
            _runtime.ChoicesReady -= OnChoices;
            _runtime.ChoiceMade -= OnChoiceMade;
            _runtime.PinChoiceNeeded -= OnPins;
            _runtime.DialogueEnded -= OnEnded;
            _runtime.DialogueError -= OnError;
            Rebind();
            try
            {
                file.Dispose();
            }
            catch (Exception)
            {
                // Each line was flushed as it was written, so only a write that has already failed can fail here.
            }
        }

        void Open(string path)
        {
            var name = DateTime.Now.ToString("yyyy-MM-dd HH.mm.ss.fff", CultureInfo.InvariantCulture) + ".playlog";
            path = Path.GetFullPath(path ?? Path.Combine(Application.persistentDataPath, "playlogs", name));
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            var stream = new FileStream(path, FileMode.CreateNew, FileAccess.Write, FileShare.Read);
            _file = new StreamWriter(stream, new System.Text.UTF8Encoding(false)) { AutoFlush = true };
            FilePath = path;
            Write(new JObject
            {
                ["kind"] = "play_log",
                ["version"] = 1,
                ["rules"] = "plugin",
                ["committed_only"] = TarinoiSettings.Instance.committedOnly,
                ["project"] = Application.productName,
                ["recorder"] = "TarinoiPlayLog.cs",
            });
            Application.quitting += Dispose;
            _runtime.LineReady += OnLine;
            _runtime.ChoicesReady += OnChoices;
            _runtime.ChoiceMade += OnChoiceMade;
            _runtime.PinChoiceNeeded += OnPins;
            _runtime.DialogueEnded += OnEnded;
            _runtime.DialogueError += OnError;
            Rebind();
        }

        // Wraps whatever has been bound since the last time or, once the log is closed, unwraps everything.
        void Rebind()
        {
            T Swap<T>(T bound, Func<T, T> wrap) =>
                bound is Tap<T> tap && tap.Log == this ? (_file == null ? tap.Game : bound)
                : _file == null ? bound : wrap(bound);

            var registry = _runtime.Registry;
            _runtime.HistoryStore = Swap(_runtime.HistoryStore, game => new HistoryTap { Log = this, Game = game });
            foreach (var group in registry.BoundFunctionCollections.ToList())
                registry.BindFunctions(group, Swap(registry.GetFunctions(group),
                    game => new FunctionTap { Log = this, Game = game, Prefix = group + "." }));
            foreach (var group in registry.BoundVariableCollections.ToList())
                registry.BindVariables(group, Swap(registry.GetVariables(group),
                    game => new VariableTap { Log = this, Game = game, Prefix = group + "." }));
            foreach (var group in registry.BoundEntityCollections.ToList())
                registry.BindEntities(group, Swap(registry.GetEntities(group),
                    game => new EntityTap { Log = this, Game = game, Prefix = group + "." }));
        }

        // The runtime is Idle while it walks between two things shown. At other times it is the game that asks.
        bool Walking => _inVisit && _runtime.State == DialogueState.Idle;

        object ContextCard => _runtime.EvalExpression("Card.CurrentContextCard");

        // A game may ask for a seen set too. The runtime, when it asks, has just taken the card and emptied its own
        // set. Both are private, so in a plugin that lacks them any asking between dialogues counts as a start.
        bool IsStarting(string card)
        {
            object Field(string name) =>
                typeof(TarinoiRuntime).GetField(name, BindingFlags.Instance | BindingFlags.NonPublic)?.GetValue(_runtime);

            return _runtime.State == DialogueState.Idle && _callDepth == 0
                && (Field("_sessionStartCardId") as string ?? card) == card
                && !(Field("_sessionVisitedChoices") is ICollection<string> seen && seen.Count > 0)
                && !(Field("_visited") is ICollection<string> walked && walked.Count > 0);
        }

        void OnStart(string card, IEnumerable<string> seen) => Safely(() =>
        {
            if (!IsStarting(card)) return;
            _inVisit = true;
            _known.Clear();
            _waitedAt = null;
            _impliedCommand = new JObject { ["kind"] = "start", ["card"] = card, ["seen"] = new JArray(seen) };
            Rebind();
        });

        void OnLine(DialogueLine line) => Safely(() =>
        {
            Show(new JObject { ["kind"] = "said", ["card"] = line.CardId, ["text"] = line.Line });
            _impliedCommand = new JObject { ["kind"] = "next" };
        });

        void OnChoices(IReadOnlyList<DialogueChoice> choices) => Safely(() => Show(new JObject
        {
            ["kind"] = "asked",
            ["options"] = new JArray(choices.Select(each => new JObject { ["card"] = each.CardId, ["text"] = each.Line })),
        }));

        void OnPins(IReadOnlyList<string> pins) => Safely(() =>
        {
            _openPins = pins;
            Show(new JObject { ["kind"] = "pin_needed", ["pins"] = new JArray(pins) });
        });

        void OnChoiceMade(DialogueLine line) => Safely(() =>
        {
            if (_inVisit) WriteInStep(new JObject { ["kind"] = "choose", ["card"] = line.CardId });
        });

        void OnEnded() => Safely(() =>
        {
            // After an abort from inside a function, the runtime walks on all the same.
            if (!_inVisit || _callDepth > 0) return;
            _inVisit = false;
            // An abort raises the same event as an ending, but follows no wire, so the context card is as it was.
            if (_waitedAt != null && ReferenceEquals(_waitedAt, ContextCard))
                Write(new JObject { ["kind"] = "ended", ["aborted"] = true });
            else
                WriteInStep(new JObject { ["kind"] = "ended" });
        });

        void OnError(string message) => Safely(() =>
        {
            if (!Walking) return;
            _inVisit = false;
            WriteInStep(new JObject { ["kind"] = "error", ["message"] = message });
        });

        void OnRead(string variable, object value) => Safely(() =>
        {
            if (!Walking) return;
            var now = ToValue(value);
            if (_known.TryGetValue(variable, out var last) && JToken.DeepEquals(last, now)) return;
            _known[variable] = now;
            WriteInStep(new JObject { ["kind"] = "read", ["variable"] = variable, ["value"] = now });
        });

        void OnWrite(string variable, object value) => Safely(() =>
        {
            var now = ToValue(value);
            if (Walking) _known[variable] = now;
            if (!Walking)
                Write(new JObject { ["kind"] = "set", ["variable"] = variable, ["value"] = now, ["by_game"] = true });
            else if (_writes != null)
                _writes[variable] = now;
            else
                WriteInStep(new JObject { ["kind"] = "wrote", ["variable"] = variable, ["value"] = now });
        });

        void OnUnbound(string function) => Safely(() =>
        {
            if (Walking && _callDepth == 0) WriteInStep(new JObject { ["kind"] = "unbound", ["function"] = function });
        });

        void OnEntity(string name, object entity) => Safely(() =>
        {
            if (Walking && _callDepth == 0) _entities.Add((entity, name));
        });

        // The record of a call, or null where none is wanted: what a function evaluates for itself is its own affair.
        JObject BeginCall(string function, object[] args)
        {
            JObject call = null;
            Safely(() =>
            {
                if (!Walking || _callDepth > 0) return;
                // A crash inside the function should leave the command that led to it.
                WriteImpliedCommand();
                if (CoreFunctions.Contains(function)) return;
                call = new JObject { ["kind"] = "called", ["function"] = function };
                call["args"] = new JArray(args.Select(ToArgument));
                _writes = new JObject();
            });
            _callDepth++;
            return call;
        }

        void EndCall(JObject call, object result, string failure)
        {
            _callDepth--;
            if (call == null) return;
            Safely(() =>
            {
                call["result"] = ToValue(result);
                if (_writes.HasValues) call["writes"] = _writes;
                if (failure != null) call["failure"] = failure;
                _writes = null;
                Write(call);
            });
        }

        JToken ToArgument(object argument)
        {
            if (argument is VarRef variable) return new JObject { ["var"] = variable.Collection + "." + variable.Name };
            var index = _entities.FindIndex(each => ReferenceEquals(each.Entity, argument));
            if (index >= 0)
            {
                var name = _entities[index].Name;
                _entities.RemoveAt(index);
                return new JObject { ["entity"] = name };
            }
            // Null may stand for a reference into a collection that is not bound; a card's payload holds no id.
            return argument is IConvertible ? (JToken)ToValue(argument) : new JObject();
        }

        static JValue ToValue(object value)
        {
            if (value is JValue json) value = json.Value;
            if (value == null) return JValue.CreateNull();
            if (value is bool flag) return new JValue(flag);
            var type = Convert.GetTypeCode(value);
            if (value is Enum || type < TypeCode.SByte || type > TypeCode.Decimal) return new JValue(value.ToString());
            var number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            if (double.IsNaN(number) || double.IsInfinity(number)) return JValue.CreateNull();
            return number == Math.Floor(number) && Math.Abs(number) < 1e15 ? new JValue((long)number) : new JValue(number);
        }

        void Show(JObject record)
        {
            if (!(_runtime.HistoryStore is HistoryTap))
                Debug.LogWarning("HistoryStore was set after the play log began, so a dialogue may be missing from it.");
            Rebind();
            if (!_inVisit) return;
            WriteInStep(record);
            _waitedAt = ContextCard;
            _known.Clear();
            _entities.Clear();
        }

        void WriteInStep(JObject record)
        {
            WriteImpliedCommand();
            Write(record);
        }

        void WriteImpliedCommand()
        {
            if (_impliedCommand != null) Write(_impliedCommand);
            _impliedCommand = null;
        }

        void Write(JObject record) => _file.Write(record.ToString(Formatting.None) + "\n");

        void Safely(Action record)
        {
            if (_file == null) return;
            try
            {
                record();
            }
            catch (Exception error)
            {
                GiveUp(error);
            }
        }

        void GiveUp(Exception error)
        {
            Debug.LogWarning("The play log is no longer being recorded: " + error.Message);
            Dispose();
        }

        abstract class Tap<T>
        {
            public TarinoiPlayLog Log;
            public T Game;
            public string Prefix;
        }

        // Asking for the seen set is the only sign of a start. A game that keeps none has a null store.
        sealed class HistoryTap : Tap<IHistoryStore>, IHistoryStore
        {
            public IEnumerable<string> GetVisited(string startCardId)
            {
                var seen = Game == null ? new List<string>() : Game.GetVisited(startCardId)?.ToList();
                Log.OnStart(startCardId, seen ?? new List<string>());
                return seen;
            }

            public void SaveVisited(string startCardId, IEnumerable<string> visitedIds) =>
                Game?.SaveVisited(startCardId, visitedIds);
        }

        sealed class FunctionTap : Tap<ITarinoiFunctions>, ITarinoiFunctions
        {
            public bool HasFunction(string name)
            {
                var bound = Game.HasFunction(name);
                if (!bound) Log.OnUnbound(Prefix + name);
                return bound;
            }

            public bool TryInvoke(string name, object[] args, out object result)
            {
                var call = Log.BeginCall(Prefix + name, args);
                object answer = false;
                var failure = "The function threw an exception.";
                try
                {
                    var invoked = Game.TryInvoke(name, args, out result);
                    if (invoked) answer = result;
                    failure = invoked ? null : "The game could not call the function.";
                    return invoked;
                }
                finally
                {
                    Log.EndCall(call, answer, failure);
                }
            }
        }

        sealed class VariableTap : Tap<ITarinoiVariables>, ITarinoiVariables
        {
            public object GetVariable(string name)
            {
                var value = Game.GetVariable(name);
                Log.OnRead(Prefix + name, value);
                return value;
            }

            public void SetVariable(string name, object value)
            {
                Game.SetVariable(name, value);
                Log.OnWrite(Prefix + name, value);
            }
        }

        sealed class EntityTap : Tap<ITarinoiEntities>, ITarinoiEntities
        {
            public object GetEntity(string name)
            {
                var entity = Game.GetEntity(name);
                Log.OnEntity(Prefix + name, entity);
                return entity;
            }
        }
    }
}
