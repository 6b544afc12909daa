// Wrappers that stand between the runtime and the game's bindings, and tell the recorder what passes.

using System;
using System.Collections.Generic;
using System.Linq;
using Tarinoi.Bindings;

namespace Tarinoi.PlayLogs
{
    abstract class Tap<T>
    {
        public Recorder Recorder;
        public T Game;
        public string Prefix;

        public static T Behind(T bound) => bound is Tap<T> tap ? Behind(tap.Game) : bound;
    }

    static class Taps
    {
        /// <summary>Wraps whatever has been bound since the last time, or unwraps everything.</summary>
        public static void Put(TarinoiRuntime runtime, Recorder recorder, bool on)
        {
            T Swap<T>(T bound, string group, Func<Tap<T>> make) where T : class
            {
                for (var tap = bound as Tap<T>; tap != null; tap = tap.Game as Tap<T>)
                    if (tap.Recorder == recorder) return on || !ReferenceEquals(tap, bound) ? bound : tap.Game;
                if (!on) return bound;
                var made = make();
                (made.Recorder, made.Game, made.Prefix) = (recorder, bound, group + ".");
                return made as T;
            }

            var registry = runtime.Registry;
            runtime.HistoryStore = Swap(runtime.HistoryStore, "", () => new HistoryTap());
            foreach (var group in registry.BoundFunctionCollections.ToList())
                registry.BindFunctions(group, Swap(registry.GetFunctions(group), group, () => new FunctionTap()));
            foreach (var group in registry.BoundVariableCollections.ToList())
                registry.BindVariables(group, Swap(registry.GetVariables(group), group, () => new VariableTap()));
            foreach (var group in registry.BoundEntityCollections.ToList())
                registry.BindEntities(group, Swap(registry.GetEntities(group), group, () => new EntityTap()));
        }
    }

    // Asking for the seen set is the only sign of a start. A game that keeps none has a null store.
    sealed class HistoryTap : Tap<IHistoryStore>, IHistoryStore
    {
        public IEnumerable<string> GetVisited(string startCardId)
        {
            var seen = Game == null ? new List<string>() : Game.GetVisited(startCardId)?.ToList();
            Recorder.OnStart(startCardId, seen ?? new List<string>());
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
            if (!bound) Recorder.OnUnbound(Prefix + name);
            return bound;
        }

        public bool TryInvoke(string name, object[] args, out object result)
        {
            var answer = Recorder.BeginCall(Prefix + name, args);
            var invoked = true;
            try
            {
                if (answer != null) result = answer();
                else invoked = Game.TryInvoke(name, args, out result);
            }
            catch (Exception error)
            {
                Recorder.EndCall(false, Values.Describe(error), error);
                throw;
            }
            Recorder.EndCall(invoked ? result : false, invoked ? null : "The game could not call the function.");
            return invoked;
        }
    }

    sealed class VariableTap : Tap<ITarinoiVariables>, ITarinoiVariables
    {
        public object GetVariable(string name)
        {
            object value;
            try
            {
                value = Game.GetVariable(name);
            }
            catch (Exception error)
            {
                Recorder.OnReadFailed(error);
                throw;
            }
            Recorder.OnRead(Prefix + name, value);
            return value;
        }

        public void SetVariable(string name, object value)
        {
            Game.SetVariable(name, value);
            Recorder.OnWrite(Prefix + name, value);
        }
    }

    sealed class EntityTap : Tap<ITarinoiEntities>, ITarinoiEntities
    {
        public object GetEntity(string name)
        {
            var entity = Game.GetEntity(name);
            Recorder.OnEntity(Prefix + name, entity);
            return entity;
        }
    }
}
