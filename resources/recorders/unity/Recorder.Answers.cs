using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Newtonsoft.Json.Linq;
using Tarinoi.Bindings;
using UnityEngine;

namespace Tarinoi.PlayLogs
{
    // What the world answered: variables, the game's functions, and exceptions.
    sealed partial class Recorder
    {
        const int MostExceptionsInAStep = 20;

        // Replay computes these itself, so only what they read and write is recorded.
        static readonly HashSet<string> CoreFunctions = new HashSet<string>(new[]
        {
            "SetFlag", "ClearFlag", "ToggleFlag", "SetCounter", "IncrementCounter", "SetText", "FlagIsSet",
            "NumberEquals", "NumberAtLeast", "NumberGreaterThan", "NumberAtMost", "NumberLessThan", "StringEquals",
        }.Select(name => "tarinoi." + name));

        // The plugin catches what a plain class's method throws, and tells only the console.
        static readonly Regex Swallowed =
            new Regex(@"\[Tarinoi\] Bindings: (?:'[^']*' threw|could not call '[^']*'): (.*)", RegexOptions.Singleline);

        // A collection that is not bound has no wrapper to see the call, but the plugin's complaint names it.
        static readonly Regex Complaint = new Regex(@"\[Tarinoi\] .*?(?:needed by |calls '|selector ')Fn\.((\w+)\.\w+)");

        // The values recorded in this step. Each step records its first read of a variable afresh, so that replay can
        // tell a change made between lines from one that a function made behind the runtime's back.
        readonly Dictionary<string, JValue> _known = new Dictionary<string, JValue>();
        readonly Dictionary<string, JValue> _logged = new Dictionary<string, JValue>();
        readonly List<(object Entity, string Name)> _entities = new List<(object, string)>();
        readonly HashSet<string> _exceptions = new HashSet<string>();
        int _callDepth;
        // The function that the dialogue is now calling and, unless it is a core function, its record.
        string _function;
        JObject _call;

        /// <summary>Given the name of a function of the game's, what to run in its place, or null.</summary>
        public Func<string, Func<object>> Answering { get; set; }

        // At other times it is the game that asks.
        bool DialogueAsks => Walking && !InChoiceHandler;

        public void OnRead(string variable, object value) => Safely(() =>
        {
            if (!DialogueAsks) return;
            var now = Values.ToJson(value);
            if (_known.TryGetValue(variable, out var last) && JToken.DeepEquals(last, now)) return;
            _known[variable] = _logged[variable] = now;
            WriteInStep(new JObject { ["kind"] = "read", ["variable"] = variable, ["value"] = now });
        });

        public void OnLooked(string variable, object value) => Safely(() =>
        {
            var now = Values.ToJson(value);
            if (_logged.TryGetValue(variable, out var last) && JToken.DeepEquals(last, now)) return;
            _logged[variable] = now;
            Write(new JObject { ["kind"] = "read", ["variable"] = variable, ["value"] = now, ["looked"] = true });
        });

        public void OnReadFailed(Exception error) => Safely(() =>
        {
            if (_callDepth == 0 && DialogueAsks) WriteException(Values.Describe(error), error.StackTrace);
        });

        public void OnWrite(string variable, object value) => Safely(() =>
        {
            var now = _logged[variable] = Values.ToJson(value);
            // Dialogue writes only through functions.
            if (_function == null)
            {
                _known.Remove(variable);
                if (Walking) WriteImpliedCommand();
                Write(new JObject { ["kind"] = "set", ["variable"] = variable, ["value"] = now, ["by_game"] = true });
                return;
            }
            _known[variable] = now;
            if (_call == null) WriteInStep(new JObject { ["kind"] = "wrote", ["variable"] = variable, ["value"] = now });
            else (_call["writes"] ??= new JObject())[variable] = now;
        });

        public void OnUnbound(string function) => Safely(() =>
        {
            if (_callDepth == 0 && DialogueAsks) WriteInStep(new JObject { ["kind"] = "unbound", ["function"] = function });
        });

        public void OnEntity(string name, object entity) => Safely(() =>
        {
            if (_callDepth == 0 && DialogueAsks) _entities.Add((entity, name));
        });

        /// <summary>Returns the debugger's answer, if it has one. What a function calls for itself is its own affair.</summary>
        public Func<object> BeginCall(string function, object[] args)
        {
            Func<object> answer = null;
            Safely(() =>
            {
                if (_callDepth > 0 || !DialogueAsks) return;
                // A crash inside the function should leave the command that led to it.
                WriteImpliedCommand();
                _function = function;
                if (CoreFunctions.Contains(function)) return;
                _call = new JObject { ["kind"] = "called", ["function"] = function, ["args"] = new JArray(args.Select(ToArgument)) };
                answer = Answering?.Invoke(function);
            });
            _callDepth++;
            return answer;
        }

        /// <summary>An exception that is <paramref name="thrown"/> on into the runtime ends its walk.</summary>
        public void EndCall(object result, string failure, Exception thrown = null)
        {
            if (--_callDepth > 0 || _function == null) return;
            Safely(() =>
            {
                if (thrown != null) WriteException(failure, thrown.StackTrace);
                if (_call == null) return;
                _call["result"] = Values.ToJson(VarRef.Resolve(result));
                if (failure != null) _call["failure"] = Values.Shortened(failure);
                Write(_call);
            });
            var function = _function;
            (_function, _call) = (null, null);
            if (thrown != null) OnHung(function);
        }

        void OnConsole(string message, string trace, LogType type)
        {
            if (!InVisit || type == LogType.Log || type == LogType.Warning) return;
            Safely(() =>
            {
                var complaint = Complaint.Match(message);
                if (complaint.Success && _runtime.Registry.GetFunctions(complaint.Groups[2].Value) == null)
                    OnUnbound(complaint.Groups[1].Value);
                var swallowed = Swallowed.Match(message);
                // Its trace would be that of the plugin's logging.
                if (swallowed.Success) WriteException(swallowed.Groups[1].Value, null);
                else if (type == LogType.Exception && !message.Contains(Holds.Dropped)) WriteException(message, trace);
            });
        }

        // A script that throws in every frame is recorded once for each step.
        void WriteException(string message, string trace)
        {
            if (_exceptions.Count >= MostExceptionsInAStep || !_exceptions.Add(_function + message)) return;
            if (Walking) WriteImpliedCommand();
            Write(Values.ExceptionRecord(message, trace, _function));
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
            return argument is IConvertible ? (JToken)Values.ToJson(argument) : new JObject();
        }
    }
}
